// AVX-512 with VNNI. See quant/portable_simd.h and scalar.cpp for what each operation means.

#include "cpu/isa/x86.h"
#include "cpu/kernels/make_kernel_set.h"

namespace qs::cpu {
namespace {

struct Avx512 {
    using Ints = long long __attribute__((vector_size(64)));
    using Floats = float __attribute__((vector_size(64)));

    static constexpr int rowsAtOnce = 2;
    static constexpr int tileVectors = 2;
    static constexpr int tileTokens = 6;
    static constexpr int floatTileTokens = 6;
    static constexpr int attentionRows = 6;
    static constexpr int attentionVectors = 4;
    static constexpr bool fullByteDot = true;

    QS_INLINE static Ints load(const void* bytes) { return _mm512_loadu_si512(bytes); }
    QS_INLINE static Floats loadFloats(const void* floats) { return _mm512_loadu_ps(floats); }
    QS_INLINE static void store(void* to, Ints value) { _mm512_storeu_si512(to, value); }
    QS_INLINE static void store(void* to, Floats value) { _mm512_storeu_ps(to, value); }

    QS_INLINE static Ints join16(const uint8_t* a, const uint8_t* b, const uint8_t* c, const uint8_t* d) {
        const Ints low = _mm512_mask_broadcast_i32x4(_mm512_broadcast_i32x4(load128(a)), 0x00F0, load128(b));
        return _mm512_mask_broadcast_i32x4(_mm512_mask_broadcast_i32x4(low, 0x0F00, load128(c)), 0xF000,
                                           load128(d));
    }
    QS_INLINE static Ints twice16(const uint8_t* a, const uint8_t* b) {
        return _mm512_mask_broadcast_i32x4(_mm512_broadcast_i32x4(load128(a)), 0xFF00, load128(b));
    }
    QS_INLINE static Ints join32(const uint8_t* a, const uint8_t* b) {
        return _mm512_inserti64x4(_mm512_castsi256_si512(load256(a)), load256(b), 1);
    }
    QS_INLINE static Ints twice32(const uint8_t* a) { return _mm512_broadcast_i64x4(load256(a)); }

    template <class Word>
    QS_INLINE static Ints words(Word word) {
        return _mm512_set_epi64(word(7), word(6), word(5), word(4), word(3), word(2), word(1), word(0));
    }
    template <class Entry, class Index>
    QS_INLINE static Ints gather(const Entry* table, Index index) {
        const auto half = [&](int h) QS_LAMBDA {
            return gather256(table, [&](int i) QS_LAMBDA { return index(h * 32 / sizeof(Entry) + i); });
        };
        return _mm512_inserti64x4(_mm512_castsi256_si512(half(0)), half(1), 1);
    }
    QS_INLINE static Ints splatWord(uint64_t word) { return _mm512_set1_epi64(word); }
    QS_INLINE static Ints splat32(const void* fourBytes) {
        return _mm512_set1_epi32(read<int32_t>(fourBytes));
    }

    template <int a, int b, int c, int d>
    QS_INLINE static Ints shiftRight(Ints value) {
        if constexpr ((a | b | c | d) == 0) return value;
        return _mm512_rorv_epi64(value, Ints{a, a, b, b, c, c, d, d});
    }
    QS_INLINE static Ints lookup(const uint8_t* table, Ints indices) {
        return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(load128(table)), indices);
    }
    QS_INLINE static Ints select(uint64_t bits, Ints set, Ints clear) {
        return _mm512_mask_blend_epi8(bits, clear, set);
    }
    QS_INLINE static Ints select(Ints bits, Ints set, Ints clear) {
        return select(_mm512_test_epi8_mask(bits, splatWord(0x8040201008040201)), set, clear);
    }

    QS_INLINE static Floats splat(float value) { return _mm512_set1_ps(value); }
    QS_INLINE static Floats splatHalf(uint16_t half) { return _mm512_cvtph_ps(_mm256_set1_epi16(half)); }
    QS_INLINE static Floats fromBytes(uint64_t low, uint64_t high) {
        return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_set_epi64x(high, low)));
    }
    QS_INLINE static Floats loadBytes(const int8_t* bytes) {
        return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(load128(bytes)));
    }
    template <bool high>
    QS_INLINE static Floats loadNibbles(const uint8_t* bytes) {
        const Ints widened = _mm512_cvtepu8_epi32(load128(bytes));
        return _mm512_permutexvar_ps(high ? _mm512_srli_epi32(widened, 4) : widened,
                                     Floats{0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1});
    }
    template <class Half>
    QS_INLINE static Floats fromHalves(Half half) {
        return _mm512_zextps256_ps512(eightHalves(half));
    }
    QS_INLINE static Floats loadHalves(const void* halves) { return _mm512_cvtph_ps(load256(halves)); }
    QS_INLINE static Floats loadBfloats(const void* bfloats) {
        return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(load256(bfloats)), 16));
    }

    struct VnniDot {
        using Code = uint8_t;
        static constexpr int bias = 0;
        Ints sums = {};
        QS_INLINE void add(int /*step*/, Ints codes, Ints bytes) {
            // As an intrinsic, GCC 12 copies the accumulator around every use.
            asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "vm"(bytes));
        }
        QS_INLINE Ints total() const { return sums; }
    };
    template <int maxCode, int steps>
    using Dot = VnniDot;
    template <int maxCode, int steps>
    using PanelDot = VnniDot;
    QS_INLINE static Floats toFloats(Ints sums) { return _mm512_cvtepi32_ps(sums); }

    QS_INLINE static void interleave(Ints (&v)[4]) {
        const Ints low01 = _mm512_unpacklo_epi32(v[0], v[1]);
        const Ints high01 = _mm512_unpackhi_epi32(v[0], v[1]);
        const Ints low23 = _mm512_unpacklo_epi32(v[2], v[3]);
        const Ints high23 = _mm512_unpackhi_epi32(v[2], v[3]);
        v[0] = _mm512_unpacklo_epi64(low01, low23);
        v[1] = _mm512_unpackhi_epi64(low01, low23);
        v[2] = _mm512_unpacklo_epi64(high01, high23);
        v[3] = _mm512_unpackhi_epi64(high01, high23);
    }
    QS_INLINE static void interleaveRuns(Ints (&v)[4]) { interleave(v); }
    QS_INLINE static constexpr int laneOfRun(int n) { return n % 4 * 4 + n / 4; }
    template <int group>
    QS_INLINE static Floats joinRuns(Ints sums) {
        return toFloats(sums);
    }
    template <int group>
    QS_INLINE static Floats fmaGroups(Floats a, Floats b, Floats c) {
        return fma(a, b, c);
    }
    template <int group>
    QS_INLINE static Floats spread(Floats perGroup) {
        const Ints runs = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
        return _mm512_permutexvar_ps(group == 16 ? runs : _mm512_srli_epi32(runs, 1), perGroup);
    }

    QS_INLINE static Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
    QS_INLINE static Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
    QS_INLINE static Floats powerOfTwo(Floats exponents) {
        return _mm512_castsi512_ps(
            _mm512_slli_epi32(_mm512_castps_si512(exponents + splat(0x1p23F + 127)), 23));
    }
    QS_INLINE static Floats keepFirst(int count, Floats value, Floats otherwise) {
        const Ints lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        return _mm512_mask_blend_ps(_mm512_cmplt_epi32_mask(lanes, _mm512_set1_epi32(count)), otherwise,
                                    value);
    }

    QS_INLINE static float sum(Floats value) { return _mm512_reduce_add_ps(value); }
    QS_INLINE static float largest(Floats value) { return _mm512_reduce_max_ps(value); }
    QS_INLINE static float largestMagnitude(Floats a, Floats b) {
        const int bits = _mm512_reduce_max_epi32(
            _mm512_max_epi32(_mm512_castps_si512(_mm512_abs_ps(a)), _mm512_castps_si512(_mm512_abs_ps(b))));
        return read<float>(&bits);
    }

    QS_INLINE static void storeBytes(void* to, Floats value) {
        _mm_storeu_si128(static_cast<__m128i*>(to), _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(value)));
    }
    QS_INLINE static void storeHalves(uint16_t* to, Floats value) {
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                            _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
    }
};

}  // namespace

constinit const KernelSet avx512Kernels = makeKernelSet<Avx512>("avx512");

}  // namespace qs::cpu
