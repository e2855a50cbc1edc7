#pragma once

// The two matrix kernels. `P` is an IntegerProduct or a FloatProduct.

#include <type_traits>

#include "cpu/kernels/common.h"

namespace qs::cpu {

constexpr int largestSpanBytes = 320;

/// A row's last span may be short. Reading on into the next row is harmless, as the input there is zero;
/// only at the end of the tensor is a padded copy needed.
template <class V>
[[gnu::noinline]] const uint8_t* paddedSpan(const uint8_t* span, const uint8_t* end, uint8_t* buffer) {
    std::memset(buffer, 0, largestSpanBytes);
    std::memcpy(buffer, span, end - span);
    return buffer;
}

template <class V>
QS_INLINE const uint8_t* wholeSpan(const uint8_t* span, int spanBytes, const uint8_t* end, uint8_t* buffer) {
    return __builtin_expect(end - span >= spanBytes, 1) ? span : paddedSpan<V>(span, end, buffer);
}

/// For a few tokens, where memory is the limit: streams each row once, unpacking it in registers.
template <class V, class P, int mostTokens>
[[gnu::noinline]] void streamRows(const Product& job) {
    static_assert(P::spanBytes <= largestSpanBytes);
    constexpr int streams = P::rowsAtOnce;
    constexpr int prefetchDistance = 4096;
    // Look-ups would wait for their indices, so those of several spans are found first.
    constexpr int spansAhead = std::is_empty_v<typename P::Head> ? 1 : 8;
    const Product product = job;
    const int tokens = mostTokens == 1 ? 1 : product.tokens;
    const int spans = divideUp(product.columns, P::Panel::columns);
    // Rows taken together come from separate parts of the block, so that each is a sequential stream.
    const int rowsPerStream = divideUp(product.rows, streams);
    uint8_t buffer[streams][largestSpanBytes];
    typename P::Head heads[spansAhead][streams] = {};

    for (int step = 0; step < rowsPerStream; ++step) {
        int rows[streams];
        const uint8_t* bytes[streams];
        const uint8_t* last[streams];
        typename V::Floats sums[mostTokens][streams];
        unroll<streams>([&](int s) QS_LAMBDA {
            rows[s] = smaller(s * rowsPerStream + step, product.rows - 1);
            bytes[s] = product.weights + rows[s] * product.rowBytes;
            last[s] = wholeSpan<V>(bytes[s] + (spans - 1) * P::spanBytes, P::spanBytes, product.weightsEnd,
                                   buffer[s]);
            for (int token = 0; token < tokens; ++token) sums[token][s] = V::splat(0);
        });
        const auto* input = reinterpret_cast<const typename P::SmallInput*>(product.input);
        for (int left = spans; left > 0; --left) {
            const int index = static_cast<unsigned>(spans - left) % spansAhead;
            if constexpr (spansAhead > 1) {
                const int count = index == 0 ? smaller(spansAhead, left) : 0;
#pragma GCC unroll 1
                for (int ahead = 0; ahead < count; ++ahead) {
                    unroll<streams>([&](int s) QS_LAMBDA {
                        heads[ahead][s].prepare(
                            opaque(left - ahead == 1 ? last[s] : bytes[s] + ahead * P::spanBytes));
                    });
                }
            }
            typename P::Span weights[streams];
            unroll<streams>([&](int s) QS_LAMBDA {
                unroll<divideUp(P::spanBytes, cacheLine)>([&](int line) QS_LAMBDA {
                    __builtin_prefetch(bytes[s] + prefetchDistance + line * cacheLine);
                });
                weights[s].load(opaque(left == 1 ? last[s] : bytes[s]), heads[index][s]);
                bytes[s] += P::spanBytes;
            });
#pragma GCC unroll 1
            for (int token = 0; token < tokens; ++token, ++input) {
                unroll<streams>(
                    [&](int s) QS_LAMBDA { sums[token][s] = weights[s].accumulate(*input, sums[token][s]); });
            }
        }
#pragma GCC unroll 1
        for (int token = 0; token < tokens; ++token) {
            unroll<streams>([&](int s) QS_LAMBDA {
                product.out[token * product.outStride + rows[s]] = V::sum(sums[token][s]);
            });
        }
    }
}

template <class V, class P>
void multiplySmall(const Product& product) {
    product.tokens == 1 ? streamRows<V, P, 1>(product) : streamRows<V, P, smallBatch>(product);
}

/// For many tokens, where arithmetic is the limit: unpacks a panel of weights small enough to stay in the
/// first-level cache, and runs every token past it. Formats with the same kind of panel share this code.
template <class V, class Panel>
class PanelProduct {
public:
    using Unpack = void (*)(const uint8_t* span, typename Panel::Row& row);

    PanelProduct(const Product& product, Unpack unpack, int spanBytes)
        : product_(product),
          unpack_(unpack),
          spanBytes_(spanBytes),
          scratch_(*reinterpret_cast<Scratch*>(product.scratch)) {}

    [[gnu::noinline]] void run() {
        const int spans = divideUp(product_.columns, Panel::columns);
        for (int span = 0; span < spans; span += depth) {
            const int count = smaller(depth, spans - span);
            for (int row = 0; row < product_.rows; row += Panel::rows) {
                for (int index = 0; index < count; ++index) pack(row, span + index, scratch_.panels[index]);
                const bool lastRows = row + Panel::rows >= product_.rows;
                sweep(row, span, count,
                      lastRows ? address(0, span + depth) : address(row + Panel::rows, span));
            }
        }
    }

private:
    static constexpr int depth = 2;
    struct Scratch {
        Panel panels[depth];
        typename Panel::Row rows[floatLanes];
    };
    static_assert(sizeof(Scratch) <= panelScratchBytes && panelRows % Panel::rows == 0 &&
                  tokenPadding % Panel::tokens == 0);

    QS_INLINE const uint8_t* address(int row, int span) const {
        return product_.weights + row * product_.rowBytes + span * spanBytes_;
    }

    void pack(int firstRow, int span, Panel& panel) {
        uint8_t buffer[largestSpanBytes];
        for (int first = 0; first < Panel::rows; first += floatLanes) {
            for (int index = 0; index < floatLanes; ++index) {
                const uint8_t* bytes = address(smaller(firstRow + first + index, product_.rows - 1), span);
                unpack_(wholeSpan<V>(bytes, spanBytes_, product_.weightsEnd, buffer), scratch_.rows[index]);
            }
            panel.fill(scratch_.rows, first);
        }
    }

    /// Runs all tokens past the packed panels, meanwhile fetching the weights at `next`, a few rows per tile.
    [[gnu::noinline]] void sweep(int row, int firstSpan, int count, const uint8_t* next) const {
        const int rowsPerTile = divideUp(Panel::rows, product_.tokens / Panel::tokens);
        const size_t outStride = product_.outStride;
        int fetched = 0;
        for (int token = 0; token < product_.tokens; token += Panel::tokens) {
            for (const int goal = smaller(fetched + rowsPerTile, Panel::rows); fetched < goal; ++fetched) {
                for (int at = 0; at < depth * spanBytes_ + cacheLine; at += cacheLine) {
                    __builtin_prefetch(next + fetched * product_.rowBytes + at, 0, 2);
                }
            }
            float* out = product_.out + token * outStride + row;
            typename V::Floats sums[Panel::tokens][V::tileVectors];
            forEachPair<Panel::tokens, V::tileVectors>([&](int t, int v) QS_LAMBDA {
                sums[t][v] =
                    firstSpan == 0 ? V::splat(0) : V::loadFloats(out + t * outStride + v * floatLanes);
            });
            for (int span = firstSpan; span < firstSpan + count; ++span) {
                const auto* input = reinterpret_cast<const typename Panel::Input*>(product_.input) +
                                    span * product_.tokens + token;
                scratch_.panels[span - firstSpan].accumulate(
                    input, smaller(Panel::columns, product_.columns - span * Panel::columns), sums);
            }
            forEachPair<Panel::tokens, V::tileVectors>(
                [&](int t, int v) QS_LAMBDA { V::store(out + t * outStride + v * floatLanes, sums[t][v]); });
        }
    }

    const Product& product_;
    Unpack unpack_;
    int spanBytes_;
    Scratch& scratch_;
};

template <class V, class P>
void multiplyLarge(const Product& product) {
    PanelProduct<V, typename P::Panel>(product, P::unpack, P::spanBytes).run();
}

}  // namespace qs::cpu
