#pragma once

// The widest vectors that the including file's flags allow. Encoders keep one block in each lane, so they
// read like scalar code and never sum across lanes.
//
// Each file in encode/isa compiles this folder with its own flags. The unnamed namespaces keep those copies
// apart, so that the linker cannot hand newer instructions to a caller on an older CPU.

#if defined(__AVX2__)
#include "cpu/isa/x86.h"
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif
#include "base/half.h"
#include "quant/simd.h"

namespace qs::encode {
namespace {

using quant::read;
using quant::unroll;

#if defined(QS_PORTABLE_LANES)
constexpr int lanes = QS_PORTABLE_LANES;  // Lets a test run widths that its CPU lacks.
#elif defined(__AVX512F__)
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
using Words = uint32_t __attribute__((vector_size(4 * lanes)));
using SixteenBytes = uint8_t __attribute__((vector_size(16)));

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
/// From a table of 16, by indices below that.
QS_INLINE Ints lookup(const uint8_t* table, Ints indices) {
#if defined(__AVX512F__)
    const __m512i tables = _mm512_broadcast_i32x4(cpu::load128(table));
#else
    const __m256i tables = _mm256_broadcastsi128_si256(cpu::load128(table));
#endif
    // A byte whose top bit is set picks zero.
    const auto picks = __builtin_bit_cast(decltype(tables), indices | -256);
    return __builtin_bit_cast(Ints, QS_WIDE(shuffle_epi8)(tables, picks));
}
QS_INLINE bool any(Ints mask) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask(__builtin_bit_cast(__m512i, mask)) != 0;
#else
    return _mm256_movemask_ps(fromBits(mask)) != 0;
#endif
}
/// For numbers that fit a signed byte.
QS_INLINE SixteenBytes narrowed(const Ints (&numbers)[16 / lanes]) {
#if defined(__AVX512F__)
    return __builtin_convertvector(numbers[0], SixteenBytes);
#else
    const __m256i shorts = _mm256_packs_epi32(read<__m256i>(&numbers[0]), read<__m256i>(&numbers[1]));
    const __m128i bytes =
        _mm_packs_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
    return __builtin_bit_cast(SixteenBytes, _mm_shuffle_epi32(bytes, _MM_SHUFFLE(3, 1, 2, 0)));
#endif
}
QS_INLINE int topBits(SixteenBytes bytes) {
    return _mm_movemask_epi8(__builtin_bit_cast(__m128i, bytes));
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
QS_INLINE Ints lookup(const uint8_t* table, Ints indices) {
#if defined(__aarch64__) && !defined(QS_PORTABLE_LANES)
    return __builtin_bit_cast(Ints,
                              vqtbl1q_u8(vld1q_u8(table), __builtin_bit_cast(uint8x16_t, indices | -256)));
#else
    return eachLane<Ints>([&](int i) QS_LAMBDA { return table[indices[i]]; });
#endif
}
QS_INLINE bool any(Ints mask) {
    int all = 0;
    unroll<lanes>([&](int i) QS_LAMBDA { all |= mask[i]; });
    return all != 0;
}
QS_INLINE SixteenBytes narrowed(const Ints (&numbers)[16 / lanes]) {
    using SixteenInts = int32_t __attribute__((vector_size(64)));
    SixteenInts all;
    std::memcpy(&all, numbers, sizeof all);
    return __builtin_convertvector(all, SixteenBytes);
}
QS_INLINE int topBits(SixteenBytes bytes) {
    uint64_t words[2];
    std::memcpy(words, &bytes, sizeof words);
    // The product gathers the top bit of each byte in the last byte.
    const auto gather = [](uint64_t word) { return (word & 0x8080808080808080) * 0x0002040810204081 >> 56; };
    return static_cast<int>(gather(words[0]) | gather(words[1]) << 8);
}

#endif

QS_INLINE Ints clamp(Ints value, Ints low, Ints high) {
    const Ints raised = value > low ? value : low;
    return raised < high ? raised : high;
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

/// Within each `span` lanes, alternates runs of `width` from one half of `a` and the same half of `b`.
template <int width, int span, int half, int... lane>
QS_INLINE Floats zip(Floats a, Floats b, std::integer_sequence<int, lane...>) {
    return __builtin_shufflevector(a, b,
                                   (lane / width % 2 * lanes + lane / span * span + half * span / 2 +
                                    lane % span / (2 * width) * width + lane % width)...);
}

/// Transposes each tile of `span` rows and lanes, taking squares of `width` as its elements.
template <int width, int span>
QS_INLINE void transposeTiles(Floats (&square)[lanes]) {
#pragma GCC unroll 2
    for (int done = width; done < span; done *= 2) {
        Floats zipped[lanes];
        unroll<lanes>([&](auto row) QS_LAMBDA {
            constexpr int from = row / span * span + row % span / (2 * width) * width + row % width;
            zipped[row] = zip<width, span, row / width % 2>(square[from], square[from + span / 2],
                                                            std::make_integer_sequence<int, lanes>());
        });
        unroll<lanes>([&](int row) QS_LAMBDA { square[row] = zipped[row]; });
    }
}

/// Shuffles are cheapest within four lanes, or of whole fours.
QS_INLINE void transpose(Floats (&square)[lanes]) {
    transposeTiles<1, 4>(square);
    if constexpr (lanes > 4) transposeTiles<4, lanes>(square);
}

}  // namespace
}  // namespace qs::encode
