#pragma once

#include <immintrin.h>

#include "quant/simd.h"

namespace qs::cpu {

QS_INLINE __m128i load128(const void* bytes) {
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
}

QS_INLINE __m256i load256(const void* bytes) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

/// Broadcast loads and blends: the gather instructions are microcoded on many CPUs, and inserts queue for one
/// port.
template <class Entry, class Index>
QS_INLINE __m256i gather256(const Entry* table, Index index) {
    constexpr int lanes = sizeof(Entry) / 4;
    __m256i result = {};
    quant::unroll<8 / lanes>([&](auto i) QS_LAMBDA {
        const Entry entry = table[index(i)];
        const __m256i copies = lanes == 1 ? _mm256_set1_epi32(entry) : _mm256_set1_epi64x(entry);
        constexpr int own = (2 * lanes - 1) << (i * lanes);
        result = i == 0 ? copies : _mm256_blend_epi32(result, copies, own);
    });
    return result;
}

template <class Half>
QS_INLINE __m256 eightHalves(Half half) {
    return _mm256_cvtph_ps(
        _mm_setr_epi16(half(0), half(1), half(2), half(3), half(4), half(5), half(6), half(7)));
}

}  // namespace qs::cpu
