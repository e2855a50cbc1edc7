#pragma once

// Recurrent ops take one token at a time, so a batch gives the bits of single tokens.

#include "cpu/kernels/common.h"

namespace qs::cpu {

template <class V>
void convolve(const ConvolutionStep& given) {
    const ConvolutionStep step = given;
    for (int at = 0; at < step.columns; at += floatLanes) {
        const int left = step.columns - at;
        const auto tapAt = [&](int back) QS_LAMBDA {
            const auto tap = loadSome<V>(step.taps + (step.tapCount - 1 - back) * step.stride + at, left);
            return step.tokenTaps ? tap + V::splat(step.tokenTaps[back]) : tap;
        };
        auto newer = loadSome<V>(step.in + at, left);
        auto sum = newer * tapAt(0);
        float* line = step.history + at;
        for (int back = 1; back < step.tapCount; ++back) {
            for (int skipped = 0; skipped < step.dilation; ++skipped, line += step.stride) {
                const auto older = loadSome<V>(line, left);
                storeSome<V>(line, newer, left);
                newer = older;
            }
            sum = V::fma(newer, tapAt(back), sum);
        }
        storeSome<V>(step.out + at, step.appliesSilu ? timesSigmoid<V>(sum, sum) : sum, left);
    }
}

/// The state's columns do not meet, so each is a lane and no sum is horizontal.
template <class V, int vectors>
QS_INLINE void applyToColumns(const DeltaStep& step, int first) {
    const auto place = [&](int line, int v)
                           QS_LAMBDA { return step.state + line * step.columns + first + v * floatLanes; };
    const auto decay = V::splat(step.decay);
    // Two sums for each vector, as one would wait on itself.
    typename V::Floats sums[2][vectors];
    const auto sumOverLines = [&](auto term) QS_LAMBDA {
        unroll<2 * vectors>([&](int n) QS_LAMBDA { sums[n % 2][n / 2] = V::splat(0); });
        for (int line = 0; line < step.headSize; line += 2) {
            unroll<2 * vectors>([&](int n) QS_LAMBDA {
                term(line + n / vectors, n % vectors, sums[n / vectors][n % vectors]);
            });
        }
    };

    sumOverLines([&](int line, int v, auto& sum) QS_LAMBDA {
        sum = V::fma(V::loadFloats(place(line, v)), V::splat(step.key[line]), sum);
    });
    typename V::Floats corrections[vectors];
    unroll<vectors>([&](int v) QS_LAMBDA {
        const auto recalled = (sums[0][v] + sums[1][v]) * decay;
        corrections[v] =
            (V::loadFloats(step.values + first + v * floatLanes) - recalled) * V::splat(step.strength);
    });
    sumOverLines([&](int line, int v, auto& sum) QS_LAMBDA {
        const auto updated =
            V::fma(corrections[v], V::splat(step.key[line]), V::loadFloats(place(line, v)) * decay);
        V::store(place(line, v), updated);
        sum = V::fma(updated, V::splat(step.query[line]), sum);
    });
    const auto scale = V::splat(1 / __builtin_sqrtf(step.headSize));
    unroll<vectors>([&](int v) QS_LAMBDA {
        V::store(step.out + first + v * floatLanes, (sums[0][v] + sums[1][v]) * scale);
    });
}

template <class V>
void applyDeltaRule(const DeltaStep& given) {
    const DeltaStep step = given;
    constexpr int wide = V::attentionVectors * floatLanes;
    int at = 0;
    for (; wide > floatLanes && at + wide <= step.columns; at += wide)
        applyToColumns<V, V::attentionVectors>(step, at);
    for (; at < step.columns; at += floatLanes) applyToColumns<V, 1>(step, at);
}

}  // namespace qs::cpu
