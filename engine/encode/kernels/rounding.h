#pragma once

// The formats' own definitions, which take the scale from a block's extremes and search nothing.

#include "encode/kernels/offset_fit.h"

namespace qs::encode {
namespace {

/// Keeps NaN, so that a damaged weight shows in its block.
QS_INLINE Floats withinHalf(Floats value) {
    return min(splat(largestHalf), max(splat(-largestHalf), value));
}

inline void roundToBytes(const Floats* weights, Coded<32>& coded) {
    coded.scale = withinHalf(abs(peakOf(weights, 32)) / 127);
    const Floats inverse = reciprocal(coded.scale);
    for (int i = 0; i < 32; ++i) {
        // The float just below a half sends ties away from zero, and nothing else across.
        const Floats level = clamp(weights[i] * inverse, -127, 127);
        coded.codes[i] = truncated(level + withSignOf(level, 0x1.FFFFFEp-2F));
    }
}

template <class Format>
void roundToNibbles(const Floats* weights, Coded<32>& coded) {
    Floats origin = {};
    if constexpr (Format::hasOffsets) {
        const Range range = rangeOf(weights, 32);
        origin = coded.offset = withinHalf(range.least);
        coded.scale = withinHalf((range.greatest - origin) / static_cast<float>(Format::maxCode));
    } else {
        // The peak takes code 0, which lies one step further from zero than the last code.
        coded.scale = withinHalf(peakOf(weights, 32) / static_cast<float>(-Format::zero));
    }
    const Floats inverse = reciprocal(coded.scale);
    for (int i = 0; i < 32; ++i)
        coded.codes[i] =
            truncated(clamp((weights[i] - origin) * inverse + (Format::zero + 0.5F), 0, Format::maxCode));
}

}  // namespace
}  // namespace qs::encode
