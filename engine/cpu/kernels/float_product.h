#pragma once

// Float formats times float32 input.

#include "cpu/kernels/common.h"

namespace qs::cpu {

constexpr int floatSpanSize = 64;
constexpr int floatSpanVectors = floatSpanSize / floatLanes;

struct alignas(cacheLine) FloatSpan {
    float values[floatSpanSize];
};

template <class V>
void prepareFloats(const float* row, int columns, uint8_t* spans, size_t stride) {
    for (int first = 0; first < columns; first += floatSpanSize, spans += stride) {
        for (int at = 0; at < floatSpanSize; at += floatLanes) {
            V::store(spans + at * sizeof(float), loadSome<V>(row + first + at, columns - first - at));
        }
    }
}

template <class V>
constexpr InputLayout floatInput = {floatSpanSize, sizeof(FloatSpan), prepareFloats<V>};

/// The weights of a panel over one span, transposed so that each lane is a row.
template <class V>
struct FloatPanel {
    using Input = FloatSpan;
    using Row = FloatSpan;
    static constexpr int columns = floatSpanSize;
    static constexpr int rows = V::tileVectors * floatLanes;
    static constexpr int tokens = V::floatTileTokens;

    alignas(cacheLine) float weights[columns][rows];

    void fill(const Row* from, int first) {
        for (int at = 0; at < columns; at += floatLanes) {
            transpose<V>(from->values + at, sizeof(Row), &weights[at][first], sizeof weights[0]);
        }
    }

    QS_INLINE void accumulate(const Input* input, int columnCount,
                              typename V::Floats (&sums)[tokens][V::tileVectors]) const {
        for (int column = 0; column < columnCount; ++column) {
            unroll<tokens>([&](int t) QS_LAMBDA {
                const auto value = V::splat(input[t].values[column]);
                unroll<V::tileVectors>([&](int v) QS_LAMBDA {
                    sums[t][v] = V::fma(V::loadFloats(&weights[column][v * floatLanes]), value, sums[t][v]);
                });
            });
        }
    }
};

/// What the matrix kernels need of a float format.
template <class V, class Format>
struct FloatProduct {
    using Floats = typename V::Floats;
    /// Memory serves two streams faster than one, and there is no unpacking to take up the registers.
    static constexpr int rowsAtOnce = 2;
    using Panel = FloatPanel<V>;
    using SmallInput = FloatSpan;
    static constexpr const InputLayout* smallLayout = &floatInput<V>;
    static constexpr const InputLayout* largeLayout = &floatInput<V>;
    static constexpr int spanBytes = floatSpanSize * Format::layout.blockBytes;

    static void unpack(const uint8_t* span, FloatSpan& row) {
        Span loaded;
        loaded.load(span, {});
        unroll<floatSpanVectors>([&](int v)
                                     QS_LAMBDA { V::store(row.values + v * floatLanes, loaded.weights[v]); });
    }

    struct Head {};

    struct Span {
        Floats weights[floatSpanVectors];

        QS_INLINE void load(const uint8_t* span, const Head& /*head*/) {
            unroll<floatSpanVectors>([&](int v) QS_LAMBDA {
                weights[v] = Format::template load<V>(span + v * spanBytes / floatSpanVectors);
            });
        }

        QS_INLINE Floats accumulate(const FloatSpan& input, const Floats& sums) const {
            Floats products = weights[0] * V::loadFloats(input.values);
            unroll<floatSpanVectors - 1>([&](int v) QS_LAMBDA {
                products =
                    V::fma(weights[v + 1], V::loadFloats(input.values + (v + 1) * floatLanes), products);
            });
            return sums + products;
        }
    };
};

}  // namespace qs::cpu
