#pragma once

// Pairs of 256-bit registers. See quant/portable_simd.h and scalar.cpp for what each operation means.

#include <type_traits>

#include "cpu/isa/x86.h"
#include "cpu/kernels/common.h"

namespace qs::cpu {

/// `Self` adds the dot product. Naming it here keeps each instruction set's copy of the kernels distinct.
template <class Self>
struct Avx2Base {
    using IntHalf = long long __attribute__((vector_size(32)));
    using FloatHalf = float __attribute__((vector_size(32)));
    using Ints = Pack<IntHalf>;
    using Floats = Pack<FloatHalf>;

    static constexpr int rowsAtOnce = 1;
    static constexpr int tileVectors = 1;
    static constexpr int tileTokens = 3;
    static constexpr int floatTileTokens = 6;
    static constexpr int attentionRows = 6;
    static constexpr int attentionVectors = 1;

// A vector whose half `h` is the expression.
#define QS_INTS(...) Ints::of([&](int h) QS_LAMBDA { return __VA_ARGS__; })
#define QS_FLOATS(...) Floats::of([&](int h) QS_LAMBDA { return __VA_ARGS__; })

    QS_INLINE static Ints load(const void* bytes) {
        return QS_INTS(load256(static_cast<const char*>(bytes) + 32 * h));
    }
    QS_INLINE static Floats loadFloats(const void* floats) {
        return QS_FLOATS(_mm256_loadu_ps(static_cast<const float*>(floats) + 8 * h));
    }
    QS_INLINE static void store(void* to, const Ints& value) {
        unroll<2>([&](int h)
                      QS_LAMBDA { _mm256_storeu_si256(static_cast<__m256i*>(to) + h, value.part[h]); });
    }
    QS_INLINE static void store(void* to, const Floats& value) {
        unroll<2>([&](int h) QS_LAMBDA { _mm256_storeu_ps(static_cast<float*>(to) + 8 * h, value.part[h]); });
    }

    QS_INLINE static Ints join16(const uint8_t* a, const uint8_t* b, const uint8_t* c, const uint8_t* d) {
        return {_mm256_setr_m128i(load128(a), load128(b)), _mm256_setr_m128i(load128(c), load128(d))};
    }
    QS_INLINE static Ints twice16(const uint8_t* a, const uint8_t* b) {
        return QS_INTS(_mm256_broadcastsi128_si256(load128(h ? b : a)));
    }
    QS_INLINE static Ints join32(const uint8_t* a, const uint8_t* b) { return {load256(a), load256(b)}; }
    QS_INLINE static Ints twice32(const uint8_t* a) { return join32(a, a); }

    template <class Word>
    QS_INLINE static Ints words(Word word) {
        return QS_INTS(_mm256_setr_epi64x(word(4 * h), word(4 * h + 1), word(4 * h + 2), word(4 * h + 3)));
    }
    template <class Entry, class Index>
    QS_INLINE static Ints gather(const Entry* table, Index index) {
        return QS_INTS(gather256(table, [&](int i) QS_LAMBDA { return index(h * 32 / sizeof(Entry) + i); }));
    }
    QS_INLINE static Ints splatWord(uint64_t word) { return twice(_mm256_set1_epi64x(word)); }
    QS_INLINE static Ints splat32(const void* fourBytes) {
        return twice(_mm256_set1_epi32(read<int32_t>(fourBytes)));
    }

    template <int a, int b, int c, int d>
    QS_INLINE static Ints shiftRight(const Ints& value) {
        return {shiftHalf<a, b>(value.part[0]), shiftHalf<c, d>(value.part[1])};
    }
    QS_INLINE static Ints lookup(const uint8_t* table, const Ints& indices) {
        return QS_INTS(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load128(table)), indices.part[h]));
    }
    QS_INLINE static Ints select(uint64_t bits, const Ints& set, const Ints& clear) {
        const Ints ownByte = words([](int i) QS_LAMBDA { return quant::eachByte(i); });
        return select(QS_INTS(_mm256_shuffle_epi8(_mm256_set1_epi64x(bits), ownByte.part[h])), set, clear);
    }
    QS_INLINE static Ints select(const Ints& bits, const Ints& set, const Ints& clear) {
        const IntHalf ownBit = _mm256_set1_epi64x(0x8040201008040201);
        return QS_INTS(
            _mm256_blendv_epi8(clear.part[h], set.part[h], _mm256_cmpeq_epi8(bits.part[h] & ownBit, ownBit)));
    }

    QS_INLINE static Floats splat(float value) { return twice(_mm256_set1_ps(value)); }
    QS_INLINE static Floats splatHalf(uint16_t half) { return twice(_mm256_cvtph_ps(_mm_set1_epi16(half))); }
    QS_INLINE static Floats fromBytes(uint64_t low, uint64_t high) {
        return QS_FLOATS(_mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(h ? high : low))));
    }
    QS_INLINE static Floats loadBytes(const int8_t* bytes) {
        return fromBytes(read<uint64_t>(bytes), read<uint64_t>(bytes + 8));
    }
    template <bool high>
    QS_INLINE static Floats loadNibbles(const uint8_t* bytes) {
        const Ints widened = QS_INTS(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(read<int64_t>(bytes + 8 * h))));
        return toFloats(QS_INTS(high ? _mm256_srai_epi32(widened.part[h], 4)
                                     : _mm256_srai_epi32(_mm256_slli_epi32(widened.part[h], 28), 28)));
    }
    template <class Half>
    QS_INLINE static Floats fromHalves(Half half) {
        return {eightHalves(half), _mm256_setzero_ps()};
    }
    QS_INLINE static Floats loadHalves(const void* halves) {
        return QS_FLOATS(_mm256_cvtph_ps(load128(static_cast<const char*>(halves) + 16 * h)));
    }
    QS_INLINE static Floats loadBfloats(const void* bfloats) {
        const Ints widened =
            QS_INTS(_mm256_cvtepu16_epi32(load128(static_cast<const char*>(bfloats) + 16 * h)));
        return QS_FLOATS(_mm256_castsi256_ps(_mm256_slli_epi32(widened.part[h], 16)));
    }
    QS_INLINE static Floats toFloats(const Ints& sums) { return QS_FLOATS(_mm256_cvtepi32_ps(sums.part[h])); }

    QS_INLINE static void interleave(Ints (&v)[4]) {
        const Ints low01 = QS_INTS(_mm256_unpacklo_epi32(v[0].part[h], v[1].part[h]));
        const Ints high01 = QS_INTS(_mm256_unpackhi_epi32(v[0].part[h], v[1].part[h]));
        const Ints low23 = QS_INTS(_mm256_unpacklo_epi32(v[2].part[h], v[3].part[h]));
        const Ints high23 = QS_INTS(_mm256_unpackhi_epi32(v[2].part[h], v[3].part[h]));
        v[0] = QS_INTS(_mm256_unpacklo_epi64(low01.part[h], low23.part[h]));
        v[1] = QS_INTS(_mm256_unpackhi_epi64(low01.part[h], low23.part[h]));
        v[2] = QS_INTS(_mm256_unpacklo_epi64(high01.part[h], high23.part[h]));
        v[3] = QS_INTS(_mm256_unpackhi_epi64(high01.part[h], high23.part[h]));
    }

    // Moving lanes between halves is slow, so each half gets eight runs in a row, and groups of 32 are summed
    // into the first half alone.
    QS_INLINE static void interleaveRuns(Ints (&v)[4]) {
        const Ints given[] = {v[0], v[1], v[2], v[3]};
        unroll<4>([&](int n) QS_LAMBDA { v[n] = QS_INTS(given[2 * h + n / 2].part[n % 2]); });
        interleave(v);
    }
    QS_INLINE static constexpr int laneOfRun(int n) { return n / 8 * 8 + n % 2 * 4 + n % 8 / 2; }
    template <int group>
    QS_INLINE static Floats spread(const Floats& perGroup) {
        if constexpr (group == 32) return perGroup;
        return QS_FLOATS(
            _mm256_permutevar8x32_ps(perGroup.part[h], _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)));
    }
    template <int group>
    QS_INLINE static Floats joinRuns(const Ints& sums) {
        if constexpr (group == 16) return toFloats(sums);
        const auto& [first, second] = sums.part;
        return toFloats(Ints{_mm256_add_epi32(_mm256_blend_epi32(first, second, 0xF0),
                                              _mm256_permute2x128_si256(first, second, 0x21)),
                             IntHalf{}});
    }
    template <int group>
    QS_INLINE static Floats fmaGroups(const Floats& a, const Floats& b, const Floats& c) {
        const Floats sums = fma(a, b, c);
        return {sums.part[0], group == 32 ? c.part[1] : sums.part[1]};
    }

    QS_INLINE static Floats fma(const Floats& a, const Floats& b, const Floats& c) {
        return QS_FLOATS(_mm256_fmadd_ps(a.part[h], b.part[h], c.part[h]));
    }
    QS_INLINE static Floats max(const Floats& a, const Floats& b) {
        return QS_FLOATS(_mm256_max_ps(a.part[h], b.part[h]));
    }
    QS_INLINE static Floats powerOfTwo(const Floats& exponents) {
        const Floats biased = exponents + splat(0x1p23F + 127);
        return QS_FLOATS(_mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(biased.part[h]), 23)));
    }
    QS_INLINE static Floats keepFirst(int count, const Floats& value, const Floats& otherwise) {
        const Ints kept = QS_INTS(
            _mm256_cmpgt_epi32(_mm256_set1_epi32(count - 8 * h), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
        return QS_FLOATS(
            _mm256_blendv_ps(otherwise.part[h], value.part[h], _mm256_castsi256_ps(kept.part[h])));
    }

    QS_INLINE static float sum(const Floats& value) {
        return reduce(value, [](FloatHalf a, FloatHalf b) QS_LAMBDA { return a + b; });
    }
    QS_INLINE static float largest(const Floats& value) {
        return reduce(value, [](FloatHalf a, FloatHalf b) QS_LAMBDA { return _mm256_max_ps(a, b); });
    }
    QS_INLINE static float largestMagnitude(const Floats& a, const Floats& b) {
        const auto larger = [](FloatHalf x, FloatHalf y) QS_LAMBDA {
            return _mm256_castsi256_ps(_mm256_max_epi32(_mm256_castps_si256(x), _mm256_castps_si256(y)));
        };
        const FloatHalf sign = _mm256_set1_ps(-0.0F);
        return reduce(QS_FLOATS(larger(_mm256_andnot_ps(sign, a.part[h]), _mm256_andnot_ps(sign, b.part[h]))),
                      larger);
    }

    QS_INLINE static void storeBytes(void* to, const Floats& value) {
        const IntHalf shorts =
            _mm256_packs_epi32(_mm256_cvtps_epi32(value.part[0]), _mm256_cvtps_epi32(value.part[1]));
        const __m128i bytes =
            _mm_packs_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
        _mm_storeu_si128(static_cast<__m128i*>(to), _mm_shuffle_epi32(bytes, 0xD8));
    }
    QS_INLINE static void storeHalves(uint16_t* to, const Floats& value) {
        unroll<2>([&](int h) QS_LAMBDA {
            _mm_storeu_si128(reinterpret_cast<__m128i*>(to) + h,
                             _mm256_cvtps_ph(value.part[h], _MM_FROUND_TO_NEAREST_INT));
        });
    }

#undef QS_INTS
#undef QS_FLOATS

private:
    QS_INLINE static Ints twice(IntHalf half) { return {half, half}; }
    QS_INLINE static Floats twice(FloatHalf half) { return {half, half}; }

    template <int a, int b>
    QS_INLINE static IntHalf shiftHalf(IntHalf value) {
        static_assert(a == b || (a >= 0 && b >= 0));
        if constexpr (a < 0) return _mm256_slli_epi64(value, -a);
        if constexpr (a == b) return a == 0 ? value : _mm256_srli_epi64(value, a);
        return _mm256_srlv_epi64(value, IntHalf{a, a, b, b});
    }

    template <class Combine>
    QS_INLINE static float reduce(const Floats& value, Combine combine) {
        FloatHalf lanes = combine(value.part[0], value.part[1]);
        lanes = combine(lanes, _mm256_permute2f128_ps(lanes, lanes, 1));
        lanes = combine(lanes, _mm256_permute_ps(lanes, 0x4E));
        return combine(lanes, _mm256_permute_ps(lanes, 0xB1))[0];
    }
};

}  // namespace qs::cpu
