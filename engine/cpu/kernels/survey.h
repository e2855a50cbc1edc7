#pragma once

// Loops over decoded weights, written in lanes for the compiler's vectoriser. They use nothing of V but its
// name, so they also serve for numbers wider than a float.

#include "cpu/kernels/common.h"

namespace qs::cpu {

/// Calls visit(lane, index) for each index, with lanes in turn.
template <class Visit>
QS_INLINE void inLanesByIndex(int count, Visit visit) {
    int at = 0;
    for (; at + floatLanes <= count; at += floatLanes) {
#pragma GCC unroll 1
        for (int lane = 0; lane < floatLanes; ++lane) visit(lane, at + lane);
    }
    for (; at < count; ++at) visit(at % floatLanes, at);
}

/// Likewise visit(lane, value).
template <class Element, class Visit>
QS_INLINE void inLanes(const Element* values, int count, Visit visit) {
    inLanesByIndex(count, [&](int lane, int at) QS_LAMBDA { visit(lane, values[at]); });
}

/// `count` is at least 1.
template <class V, class Element, class Sum>
Moments<Sum> measure(const Element* values, int count) {
    Element lows[floatLanes];
    Element highs[floatLanes];
    uint32_t zeros[floatLanes] = {};
    Sum totals[floatLanes] = {};
    for (int lane = 0; lane < floatLanes; ++lane) lows[lane] = highs[lane] = values[0];
    inLanes(values, count, [&](int lane, Element value) QS_LAMBDA {
        lows[lane] = lows[lane] < value ? lows[lane] : value;
        highs[lane] = highs[lane] > value ? highs[lane] : value;
        zeros[lane] += value == 0;
        totals[lane] += value;
    });
    Moments<Sum> result = {static_cast<uint64_t>(count), 0, lows[0], highs[0], 0, 0, 0, 0};
    for (int lane = 0; lane < floatLanes; ++lane) {
        result.min = lows[lane] < result.min ? lows[lane] : result.min;
        result.max = highs[lane] > result.max ? highs[lane] : result.max;
        result.zeros += zeros[lane];
        result.mean += totals[lane];
    }
    const Sum mean = result.mean /= count;

    Sum squares[floatLanes] = {};
    Sum cubes[floatLanes] = {};
    Sum fourths[floatLanes] = {};
    inLanes(values, count, [&](int lane, Element value) QS_LAMBDA {
        const Sum distance = value - mean;
        const Sum square = distance * distance;
        squares[lane] += square;
        cubes[lane] += square * distance;
        fourths[lane] += square * square;
    });
    for (int lane = 0; lane < floatLanes; ++lane) {
        result.squares += squares[lane];
        result.cubes += cubes[lane];
        result.fourths += fourths[lane];
    }
    return result;
}

template <class V, class Element, class Sum>
void countBins(const Element* values, int count, const Bins<Sum>& given, uint32_t* counters) {
    const Bins<Sum> bins = given;
    constexpr int stride = 256;
    for (int first = 0; first < count; first += stride) {
        const int size = smaller(stride, count - first);
        uint32_t chosen[stride];
        for (int at = 0; at < size; ++at) {
            const Sum value = values[first + at];
            const Sum place = (value - bins.low) * bins.scale;
            const bool inside = (value >= bins.low) & (value <= bins.high);
            const Sum bin = inside ? place : bins.outside;
            chosen[at] = static_cast<int>(bin) * countersPerBin + (at & (countersPerBin - 1));
        }
#pragma GCC unroll 8
        for (int at = 0; at < size; ++at) ++counters[chosen[at]];
    }
}

/// A key is a float's bits with the sign moved to the bottom. So keys order by magnitude, then Inf, then NaN.
template <class V>
void keepLargest(const float* __restrict values, int count, uint32_t* __restrict keys) {
    for (int at = 0; at < count; ++at) {
        const auto bits = read<uint32_t>(values + at);
        const uint32_t key = bits << 1 | bits >> 31;
        keys[at] = key > keys[at] ? key : keys[at];
    }
}

}  // namespace qs::cpu
