#pragma once

// Block formats times input rounded to bytes, with a scale per 32 values.

#include "cpu/kernels/common.h"

namespace qs::cpu {

using quant::spanParts;
using quant::spanSize;

/// 256 input values, interleaved so that 32-bit lane interleavedLane(n) of all four vectors belongs to run n.
struct alignas(cacheLine) ByteSpan {
    int8_t bytes[spanParts][vectorBytes];
    float scales[floatLanes];
    float sums[floatLanes];  ///< Of each run's rounded values, scale included.
};

template <class V>
void prepareBytes(const float* row, int columns, uint8_t* spans, size_t stride) {
    for (int first = 0; first < columns; first += spanSize, spans += stride) {
        alignas(cacheLine) int8_t bytes[spanSize] = {};
        float scales[floatLanes] = {};
        for (int at = 0; at < smaller(spanSize, columns - first); at += 32) {
            const auto low = V::loadFloats(row + first + at);
            const auto high = V::loadFloats(row + first + at + floatLanes);
            const float largest = V::largestMagnitude(low, high);
            const auto inverse = V::splat(largest > 1e-30F ? 127 / largest : 0);
            scales[at / 32] = largest / 127;
            V::storeBytes(bytes + at, low * inverse);
            V::storeBytes(bytes + at + floatLanes, high * inverse);
        }
        auto& span = *reinterpret_cast<ByteSpan*>(spans);
        typename V::Ints parts[spanParts];
        unroll<spanParts>([&](int part) QS_LAMBDA { parts[part] = V::load(bytes + part * vectorBytes); });
        V::interleave(parts);
        typename V::template Dot<1, spanParts> sums;
        unroll<spanParts>([&](int part) QS_LAMBDA {
            V::store(span.bytes[part], parts[part]);
            sums.add(V::splatWord(quant::eachByte(1)), parts[part]);
        });
        const auto perRun = V::template spread<32>(V::loadFloats(scales));
        V::store(span.scales, perRun);
        V::store(span.sums, perRun * sums.total());
    }
}

template <class V>
constexpr InputLayout byteInput = {spanSize, sizeof(ByteSpan), prepareBytes<V>};

/// The weights of a panel over one span, transposed so that each 32-bit lane is a row. `Dot` takes a group.
template <class V, int group, class Dot>
struct IntegerPanel {
    using Input = ByteSpan;
    static constexpr int columns = spanSize;
    static constexpr int rows = V::tileVectors * floatLanes;

    /// One row's span, as its format unpacks it.
    struct alignas(cacheLine) Row {
        uint8_t codes[spanSize];
        float scales[floatLanes];
        float offsets[floatLanes];
    };

    alignas(cacheLine) uint32_t codes[spanSize / 4][rows];
    float scales[floatLanes][rows];
    float offsets[floatLanes][rows];

    /// Takes 16 rows as rows `first` and up.
    void fill(const Row* from, int first) {
        for (int part = 0; part < spanParts; ++part) {
            transpose<V>(from->codes + part * vectorBytes, sizeof(Row), &codes[part * floatLanes][first],
                         sizeof codes[0]);
        }
        transpose<V>(from->scales, sizeof(Row), &scales[0][first], sizeof scales[0]);
        transpose<V>(from->offsets, sizeof(Row), &offsets[0][first], sizeof offsets[0]);
    }

    QS_INLINE void accumulate(const Input* input, int columnCount,
                              typename V::Floats (&sums)[V::tileTokens][V::tileVectors]) const {
        for (int g = 0; g < columnCount / group; ++g) {
            // The second run of a group of 32 lies four lanes after its first.
            const int lane = interleavedLane(g * (group / 16));
            Dot dots[V::tileTokens][V::tileVectors];
            unroll<group / 4>([&](int step) QS_LAMBDA {
                typename V::Ints weights[V::tileVectors];
                unroll<V::tileVectors>([&](int v) QS_LAMBDA {
                    weights[v] = V::load(&codes[g * (group / 4) + step][v * floatLanes]);
                });
                unroll<V::tileTokens>([&](int t) QS_LAMBDA {
                    const auto four = V::splat32(input[t].bytes[step % 4] + 4 * lane + step / 4 * 16);
                    unroll<V::tileVectors>([&](int v) QS_LAMBDA { dots[t][v].add(weights[v], four); });
                });
            });
            unroll<V::tileTokens>([&](int t) QS_LAMBDA {
                const auto inputScale = V::splat(input[t].scales[lane]);
                auto inputSum = V::splat(input[t].sums[lane]);
                if constexpr (group == 32) inputSum = inputSum + V::splat(input[t].sums[lane + 4]);
                unroll<V::tileVectors>([&](int v) QS_LAMBDA {
                    const auto scale = V::loadFloats(&scales[g][v * floatLanes]) * inputScale;
                    const auto shifted =
                        V::fma(V::loadFloats(&offsets[g][v * floatLanes]), inputSum, sums[t][v]);
                    sums[t][v] = V::fma(dots[t][v].total(), scale, shifted);
                });
            });
        }
    }
};

/// What the matrix kernels need of a block format.
template <class V, class Format>
struct IntegerProduct {
    using Floats = typename V::Floats;
    using PanelDot = typename V::template Dot<Format::maxCode, Format::group / 4>;
    using RowDot = typename V::template Dot<Format::maxCode, spanParts>;
    using Panel = IntegerPanel<V, Format::group, PanelDot>;
    static constexpr const InputLayout* inputLayout = &byteInput<V>;
    static constexpr int spanBytes = spanSize / Format::layout.blockSize * Format::layout.blockBytes;

    static void unpack(const uint8_t* span, typename Panel::Row& row) {
        unroll<spanParts>([&](auto part) QS_LAMBDA {
            V::store(row.codes + part * vectorBytes, Format::template codes<V, part>(span));
        });
        const Floats scales = Format::template scales<V>(span);
        V::store(row.scales, scales);
        V::store(row.offsets, offsetsFor<PanelDot>(span, scales));
    }

    /// One row's span in registers, in the order of a ByteSpan.
    struct Span {
        typename V::Ints codes[spanParts];
        Floats scales;
        Floats offsets;

        QS_INLINE void load(const uint8_t* span) {
            unroll<spanParts>([&](auto part)
                                  QS_LAMBDA { codes[part] = Format::template codes<V, part>(span); });
            V::interleave(codes);
            const Floats perGroup = Format::template scales<V>(span);
            scales = V::template spread<Format::group>(perGroup);
            offsets = V::template spread<Format::group>(offsetsFor<RowDot>(span, perGroup));
        }

        QS_INLINE Floats accumulate(const ByteSpan& input, const Floats& sums) const {
            RowDot dot;
            unroll<spanParts>([&](int part) QS_LAMBDA { dot.add(codes[part], V::load(input.bytes[part])); });
            return sums + V::fma(dot.total(), scales * V::loadFloats(input.scales),
                                 offsets * V::loadFloats(input.sums));
        }
    };

private:
    /// The offset that also stands in for the format's zero.
    template <class Dot>
    QS_INLINE static Floats offsetsFor(const uint8_t* span, const Floats& scales) {
        if constexpr (Format::hasOffsets) {
            static_assert(Format::zero == Dot::bias);
            return Format::template offsets<V>(span);
        } else {
            return scales * V::splat(Dot::bias - Format::zero);
        }
    }
};

}  // namespace qs::cpu
