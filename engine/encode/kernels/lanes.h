#pragma once

// The widest vectors that the including file's flags allow. Encoders keep one block in each lane, so they
// read like scalar code and never sum across lanes.
//
// Each file in encode/isa compiles this folder with its own flags. The unnamed namespaces keep those copies
// apart, so that the linker cannot hand newer instructions to a caller on an older CPU.

#if defined(__AVX2__)
#include "cpu/isa/x86.h"
#endif
#include "base/half.h"
#include "quant/simd.h"

namespace qs::encode {
namespace {

using quant::read;
using quant::unroll;

#if defined(__AVX512F__)
constexpr int lanes = 16;
#define QS_WIDE(name) _mm512_##name
#elif defined(__AVX2__)
constexpr int lanes = 8;
#define QS_WIDE(name) _mm256_##name
#else
constexpr int lanes = 4;
#endif

using Floats = float __attribute__((vector_size(4 * lanes)));
using Ints = int32_t __attribute__((vector_size(4 * lanes)));

QS_INLINE Floats splat(float value) {
    return value - Floats{};
}
QS_INLINE Ints bitsOf(Floats value) {
    return __builtin_bit_cast(Ints, value);
}
QS_INLINE Floats fromBits(Ints bits) {
    return __builtin_bit_cast(Floats, bits);
}
QS_INLINE Floats toFloats(Ints value) {
    return __builtin_convertvector(value, Floats);
}
QS_INLINE Ints truncated(Floats value) {
    return __builtin_convertvector(value, Ints);
}

template <class Vector, class Lane>
QS_INLINE Vector eachLane(Lane lane) {
    Vector result = {};
    unroll<lanes>([&](int index) QS_LAMBDA { result[index] = lane(index); });
    return result;
}

#if defined(QS_WIDE)

using Halves = uint16_t __attribute__((vector_size(2 * lanes)));

QS_INLINE Floats fma(Floats a, Floats b, Floats c) {
    return QS_WIDE(fmadd_ps)(a, b, c);
}
QS_INLINE Floats min(Floats a, Floats b) {
    return QS_WIDE(min_ps)(a, b);
}
QS_INLINE Floats max(Floats a, Floats b) {
    return QS_WIDE(max_ps)(a, b);
}
QS_INLINE Floats sqrt(Floats value) {
    return QS_WIDE(sqrt_ps)(value);
}
QS_INLINE Ints halfBits(Floats value) {
    const auto halves = QS_WIDE(cvtps_ph)(value, _MM_FROUND_TO_NEAREST_INT);
    return __builtin_convertvector(__builtin_bit_cast(Halves, halves), Ints);
}
QS_INLINE Floats roundedToHalf(Floats value) {
    return QS_WIDE(cvtph_ps)(QS_WIDE(cvtps_ph)(value, _MM_FROUND_TO_NEAREST_INT));
}
#undef QS_WIDE

#else

QS_INLINE Floats fma(Floats a, Floats b, Floats c) {
#if defined(__FP_FAST_FMAF)
    return eachLane<Floats>([&](int i) QS_LAMBDA { return __builtin_fmaf(a[i], b[i], c[i]); });
#else
    return a * b + c;
#endif
}
/// These two give `b` if either is NaN.
QS_INLINE Floats min(Floats a, Floats b) {
    return a < b ? a : b;
}
QS_INLINE Floats max(Floats a, Floats b) {
    return a > b ? a : b;
}
QS_INLINE Floats sqrt(Floats value) {
    return eachLane<Floats>([&](int i) QS_LAMBDA { return __builtin_sqrtf(value[i]); });
}
inline Ints halfBits(Floats value) {
    return eachLane<Ints>([&](int i) { return floatToHalf(value[i]); });
}
inline Floats roundedToHalf(Floats value) {
    return eachLane<Floats>([&](int i) { return halfToFloat(floatToHalf(value[i])); });
}

#endif

/// From a table of 16, by the low four bits of each index.
QS_INLINE Floats lookup(const float* table, Ints indices) {
#if defined(__AVX512F__)
    return _mm512_permutexvar_ps(__builtin_bit_cast(__m512i, indices), read<Floats>(table));
#elif defined(__AVX2__)
    const auto picks = __builtin_bit_cast(__m256i, indices);
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(read<Floats>(table), picks),
                            _mm256_permutevar8x32_ps(read<Floats>(table + 8), picks),
                            _mm256_castsi256_ps(_mm256_slli_epi32(picks, 28)));
#else
    return eachLane<Floats>([&](int i) QS_LAMBDA { return table[indices[i] & 15]; });
#endif
}

/// For magnitudes below 2^22; ties go to even.
QS_INLINE Floats rounded(Floats value) {
#if defined(__AVX512F__)
    return _mm512_roundscale_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
    return value + 0x1.8p23F - 0x1.8p23F;
#endif
}

QS_INLINE Floats abs(Floats value) {
    return fromBits(bitsOf(value) & INT32_MAX);
}
QS_INLINE Floats withSignOf(Floats sign, float magnitude) {
    return fromBits((bitsOf(sign) & INT32_MIN) | bitsOf(splat(magnitude)));
}
/// NaN gives `low`.
QS_INLINE Floats clamp(Floats value, float low, float high) {
    return min(max(value, splat(low)), splat(high));
}
/// Zero where the divisor is next to nothing.
QS_INLINE Floats ratio(Floats dividend, Floats divisor) {
    return abs(divisor) >= __FLT_MIN__ ? dividend / divisor : Floats{};
}
QS_INLINE Floats reciprocal(Floats value) {
    return ratio(splat(1), value);
}

/// Alternates lanes of `a` and `b`, from lane `first` on.
template <int first, int... lane>
QS_INLINE Floats zip(Floats a, Floats b, std::integer_sequence<int, lane...>) {
    return __builtin_shufflevector(a, b, (first + lane / 2 + lane % 2 * lanes)...);
}

QS_INLINE void transpose(Floats (&square)[lanes]) {
    constexpr auto all = std::make_integer_sequence<int, lanes>();
#pragma GCC unroll 4
    for (int done = 1; done < lanes; done *= 2) {
        Floats zipped[lanes];
        unroll<lanes / 2>([&](int row) QS_LAMBDA {
            zipped[2 * row] = zip<0>(square[row], square[row + lanes / 2], all);
            zipped[2 * row + 1] = zip<lanes / 2>(square[row], square[row + lanes / 2], all);
        });
        unroll<lanes>([&](int row) QS_LAMBDA { square[row] = zipped[row]; });
    }
}

}  // namespace
}  // namespace qs::encode
