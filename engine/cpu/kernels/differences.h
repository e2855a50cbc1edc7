#pragma once

#include "cpu/kernels/survey.h"

namespace qs::cpu {

template <class V>
PairSums sumPairs(const float* a, const float* b, int count) {
    double squaresA[floatLanes] = {};
    double squaresB[floatLanes] = {};
    double products[floatLanes] = {};
    double errors[floatLanes] = {};
    double largest[floatLanes] = {};
    inLanesByIndex(count, [&](int lane, int at) QS_LAMBDA {
        const double x = a[at];
        const double y = b[at];
        const double error = __builtin_fabs(y - x);
        squaresA[lane] += x * x;
        squaresB[lane] += y * y;
        products[lane] += x * y;
        errors[lane] += error * error;
        largest[lane] = largest[lane] > error ? largest[lane] : error;
    });
    PairSums sums = {};
    for (int lane = 0; lane < floatLanes; ++lane) {
        sums.squaresA += squaresA[lane];
        sums.squaresB += squaresB[lane];
        sums.products += products[lane];
        sums.squaredErrors += errors[lane];
        sums.largestError = sums.largestError > largest[lane] ? sums.largestError : largest[lane];
    }
    return sums;
}

/// Up to 16 logits, and after them ones so low that they count for nothing.
template <class V>
QS_INLINE auto loadLogits(const float* from, int count) {
    if (count >= floatLanes) [[likely]]
        return V::loadFloats(from);
    float padded[floatLanes];
    for (int lane = 0; lane < floatLanes; ++lane) padded[lane] = lane < count ? from[lane] : -1e30F;
    return V::loadFloats(padded);
}

template <class V>
float peakOf(const float* logits, int count) {
    auto peaks = loadLogits<V>(logits, count);
    for (int at = floatLanes; at < count; at += floatLanes)
        peaks = V::max(peaks, loadLogits<V>(logits + at, count - at));
    float lanes[floatLanes];
    V::store(lanes, peaks);
    for (const float lane : lanes) lanes[0] = lane > lanes[0] ? lane : lanes[0];
    return lanes[0];
}

template <class V>
SoftmaxSums sumSoftmaxes(const float* reference, const float* variant, int count) {
    // Floats hold only short sums, since a long one would drop the many small terms.
    constexpr int stride = 256;
    SoftmaxSums sums = {peakOf<V>(reference, count), peakOf<V>(variant, count), 0, 0, 0};
    for (int first = 0; first < count; first += stride) {
        auto referenceTotal = V::splat(0);
        auto variantTotal = V::splat(0);
        auto weightedGap = V::splat(0);
        for (int at = first; at < smaller(count, first + stride); at += floatLanes) {
            const auto logP = loadLogits<V>(reference + at, count - at) - V::splat(sums.referencePeak);
            const auto logQ = loadLogits<V>(variant + at, count - at) - V::splat(sums.variantPeak);
            const auto p = exponential<V>(logP);
            referenceTotal = referenceTotal + p;
            variantTotal = variantTotal + exponential<V>(logQ);
            weightedGap = V::fma(p, logP - logQ, weightedGap);
        }
        sums.referenceTotal += V::sum(referenceTotal);
        sums.variantTotal += V::sum(variantTotal);
        sums.weightedGap += V::sum(weightedGap);
    }
    return sums;
}

}  // namespace qs::cpu
