#pragma once

// Input for block formats: rounded to bytes, with a scale per 32 values.

#include <type_traits>

#include "cpu/kernels/common.h"

namespace qs::cpu {

using quant::spanParts;
using quant::spanSize;

/// One span of a row, rounded. Past the row's end it is zero.
template <class V>
struct RoundedSpan {
    alignas(cacheLine) int8_t bytes[spanSize] = {};
    float scales[floatLanes] = {};
    /// The same bytes, with 32-bit lane V::laneOfRun(n) of all four vectors belonging to run n of 16.
    typename V::Ints interleaved[spanParts];
    float runSums[floatLanes];  ///< In that lane order.

    QS_INLINE RoundedSpan(const float* values, int count) {
        for (int at = 0; at < smaller(spanSize, count); at += 32) {
            const auto low = V::loadFloats(values + at);
            const auto high = V::loadFloats(values + at + floatLanes);
            const float largest = V::largestMagnitude(low, high);
            const auto inverse = V::splat(largest > 1e-30F ? 127 / largest : 0);
            scales[at / 32] = largest / 127;
            V::storeBytes(bytes + at, low * inverse);
            V::storeBytes(bytes + at + floatLanes, high * inverse);
        }
        unroll<spanParts>([&](int part)
                              QS_LAMBDA { interleaved[part] = V::load(bytes + part * vectorBytes); });
        V::interleaveRuns(interleaved);
        typename V::template Dot<1, spanParts> sums;
        unroll<spanParts>(
            [&](int part) QS_LAMBDA { sums.add(part, V::splatWord(quant::eachByte(1)), interleaved[part]); });
        V::store(runSums, V::toFloats(sums.total()));
    }

    template <int group>
    QS_INLINE float scaleOf(int g) const {
        return scales[g * group / 32];
    }
    template <int group>
    QS_INLINE float sumOf(int g) const {
        return group == 16 ? runSums[V::laneOfRun(g)]
                           : runSums[V::laneOfRun(2 * g)] + runSums[V::laneOfRun(2 * g + 1)];
    }
};

/// For small batches, where each lane of a product is a run of 16 columns.
template <int group>
struct alignas(cacheLine) InterleavedSpan {
    int8_t bytes[spanParts][vectorBytes];
    float scales[floatLanes];  ///< As V::spread leaves them.
    float sums[floatLanes];    ///< Of each group's rounded values, scale included.

    template <class V>
    QS_INLINE void assign(const RoundedSpan<V>& rounded) {
        unroll<spanParts>([&](int part) QS_LAMBDA { V::store(bytes[part], rounded.interleaved[part]); });
        unroll<floatLanes>([&](int g) QS_LAMBDA {
            const bool exists = g < spanSize / group;
            scales[g] = exists ? rounded.template scaleOf<group>(g) : 0;
            sums[g] = exists ? scales[g] * rounded.template sumOf<group>(g) : 0;
        });
        V::store(scales, V::template spread<group>(V::loadFloats(scales)));
    }
};

/// The code that stands for zero in a centred panel.
constexpr int centre = 128;

/// For panels, where each lane is a weight row. A group's sum is kept in the form that its kernel wants: as
/// the integer that cancels `centre`, or scaled, for multiplying by an offset.
template <class Value, int group, bool centred>
struct GroupedSpan {
    struct Group {
        Value values[group];
        float scale;
        std::conditional_t<centred, int32_t, float> sum;
    };
    Group groups[spanSize / group];

    template <class V>
    QS_INLINE void assign(const RoundedSpan<V>& rounded) {
        unroll<spanSize / group>([&](int g) QS_LAMBDA {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): they are numbers.
            for (int i = 0; i < group; ++i) groups[g].values[i] = rounded.bytes[g * group + i];
            groups[g].scale = rounded.template scaleOf<group>(g);
            groups[g].sum = rounded.template sumOf<group>(g) * (centred ? -centre : groups[g].scale);
        });
    }
};

template <class V, class Span>
void prepareBytes(const float* row, int columns, uint8_t* spans, size_t stride) {
    for (int first = 0; first < columns; first += spanSize, spans += stride) {
        reinterpret_cast<Span*>(spans)->assign(RoundedSpan<V>(row + first, columns - first));
    }
}

template <class V, class Span>
constexpr InputLayout byteInput = {spanSize, sizeof(Span), prepareBytes<V, Span>};

}  // namespace qs::cpu
