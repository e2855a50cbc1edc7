#pragma once

// Turns blocks of any format into floats, with any instruction set.

#include "quant/format.h"

namespace qs::quant {

template <class Format>
constexpr size_t bytesPerSpan = spanSize / Format::layout.blockSize * Format::layout.blockBytes;

/// Calls visit(span, first, count) for each span of `count` weights. A short last one is a padded copy.
template <class Format, class Visit>
QS_INLINE void forEachSpan(const uint8_t* blocks, size_t count, Visit visit) {
    constexpr size_t prefetchDistance = 4096;
    uint8_t padded[bytesPerSpan<Format>];
    for (size_t first = 0; first < count; first += spanSize, blocks += sizeof padded) {
        for (size_t at = 0; at < sizeof padded; at += vectorBytes)
            __builtin_prefetch(blocks + prefetchDistance + at);
        const size_t weights = count - first < spanSize ? count - first : spanSize;
        if (weights < spanSize) [[unlikely]] {
            std::memset(padded, 0, sizeof padded);
            std::memcpy(padded, blocks, weights / Format::layout.blockSize * Format::layout.blockBytes);
        }
        visit(weights < spanSize ? padded : blocks, first, weights);
    }
}

template <class V, class Format>
QS_INLINE void decodeSpan(const uint8_t* span, float* weights) {
    if constexpr (IsBlockFormat<Format>) {
        int8_t levels[spanSize];
        typename V::Ints codes[spanParts];
        spanCodes<V, Format>(span, codes);
        unroll<spanParts>([&](int part) QS_LAMBDA {
            V::store(levels + part * vectorBytes, signedLevels<V, Format>(codes[part]));
        });
        float scales[floatLanes];
        float offsets[floatLanes];
        V::store(scales, Format::template scales<V>(span));
        if constexpr (Format::hasOffsets) V::store(offsets, Format::template offsets<V>(span));
#pragma GCC unroll 2
        for (int at = 0; at < spanSize; at += floatLanes) {
            auto value = V::splat(scales[at / Format::group]) * V::loadBytes(levels + at);
            if constexpr (Format::hasOffsets) value = value + V::splat(offsets[at / Format::group]);
            V::store(weights + at, value);
        }
    } else {
        for (int at = 0; at < spanSize; at += floatLanes) {
            V::store(weights + at, Format::template load<V>(span + at * Format::layout.blockBytes));
        }
    }
}

/// Gives the same bits for every V.
template <class V, class Format>
void decode(const uint8_t* blocks, float* weights, size_t count) {
    forEachSpan<Format>(blocks, count, [=](const uint8_t* span, size_t first, size_t size) QS_LAMBDA {
        float spare[spanSize];
        decodeSpan<V, Format>(span, size < spanSize ? spare : weights + first);
        if (size < spanSize) std::memcpy(weights + first, spare, size * sizeof(float));
    });
}

}  // namespace qs::quant
