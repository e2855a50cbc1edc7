// 64-bit ARM with the dot-product extension, in fours of 128-bit registers. See quant/portable_simd.h and
// scalar.cpp for what each operation means.

#include <arm_neon.h>

#include "cpu/kernels/make_kernel_set.h"

namespace qs::cpu {
namespace {

// A vector whose quarter `q` is the expression.
#define QS_INTS(...) Ints::of([&](int q) QS_LAMBDA { return as<uint64x2_t>(__VA_ARGS__); })
#define QS_FLOATS(...) Floats::of([&](int q) QS_LAMBDA { return as<float32x4_t>(__VA_ARGS__); })

template <class To, class From>
QS_INLINE To as(From value) {
    return __builtin_bit_cast(To, value);
}

template <class Part>
QS_INLINE Part partAt(const void* first, int index) {
    return read<Part>(static_cast<const uint8_t*>(first) + index * sizeof(Part));
}

struct Neon {
    using Ints = Pack<uint64x2_t>;
    using Floats = Pack<float32x4_t>;

    static constexpr int rowsAtOnce = 1;
    static constexpr int tileVectors = 1;
    static constexpr int tileTokens = 3;
    static constexpr int floatTileTokens = 6;
    static constexpr int attentionRows = 6;
    static constexpr int attentionVectors = 1;
    static constexpr bool fullByteDot = false;

    QS_INLINE static Ints load(const void* bytes) { return QS_INTS(partAt<uint64x2_t>(bytes, q)); }
    QS_INLINE static Floats loadFloats(const void* floats) {
        return QS_FLOATS(partAt<float32x4_t>(floats, q));
    }
    template <class Part>
    QS_INLINE static void store(void* to, const Pack<Part>& value) {
        unroll<4>([&](int q) QS_LAMBDA {
            vst1q_u8(static_cast<uint8_t*>(to) + 16 * q, as<uint8x16_t>(value.part[q]));
        });
    }

    QS_INLINE static Ints join16(const uint8_t* a, const uint8_t* b, const uint8_t* c, const uint8_t* d) {
        return {read<uint64x2_t>(a), read<uint64x2_t>(b), read<uint64x2_t>(c), read<uint64x2_t>(d)};
    }
    QS_INLINE static Ints twice16(const uint8_t* a, const uint8_t* b) { return join16(a, a, b, b); }
    QS_INLINE static Ints join32(const uint8_t* a, const uint8_t* b) { return join16(a, a + 16, b, b + 16); }
    QS_INLINE static Ints twice32(const uint8_t* a) { return join32(a, a); }

    template <class Word>
    QS_INLINE static Ints words(Word word) {
        return QS_INTS(uint64x2_t{word(2 * q), word(2 * q + 1)});
    }
    template <class Entry, class Index>
    QS_INLINE static Ints gather(const Entry* table, Index index) {
        const auto entry = [&](int i) QS_LAMBDA { return table[index(i)]; };
        if constexpr (sizeof(Entry) == 8) {
            return words(entry);
        } else {
            return QS_INTS(uint32x4_t{entry(4 * q), entry(4 * q + 1), entry(4 * q + 2), entry(4 * q + 3)});
        }
    }
    QS_INLINE static Ints splatWord(uint64_t word) { return everywhere(vdupq_n_u64(word)); }
    QS_INLINE static Ints splat32(const void* fourBytes) {
        return everywhere(as<uint64x2_t>(vdupq_n_u32(read<uint32_t>(fourBytes))));
    }

    template <int a, int b, int c, int d>
    QS_INLINE static Ints shiftRight(const Ints& value) {
        constexpr int bits[] = {a, b, c, d};
        return QS_INTS(bits[q] < 0 ? value.part[q] << -bits[q] : value.part[q] >> bits[q]);
    }
    QS_INLINE static Ints lookup(const uint8_t* table, const Ints& indices) {
        return QS_INTS(vqtbl1q_u8(vld1q_u8(table), as<uint8x16_t>(indices.part[q])));
    }
    QS_INLINE static Ints select(uint64_t bits, const Ints& set, const Ints& clear) {
        const Ints ownByte = words([](int i) QS_LAMBDA { return quant::eachByte(i); });
        return select(QS_INTS(vqtbl1q_u8(as<uint8x16_t>(vdupq_n_u64(bits)), as<uint8x16_t>(ownByte.part[q]))),
                      set, clear);
    }
    QS_INLINE static Ints select(const Ints& bits, const Ints& set, const Ints& clear) {
        const auto ownBit = as<uint8x16_t>(vdupq_n_u64(0x8040201008040201));
        return QS_INTS(vbslq_u64(as<uint64x2_t>(vtstq_u8(as<uint8x16_t>(bits.part[q]), ownBit)), set.part[q],
                                 clear.part[q]));
    }

    QS_INLINE static Floats splat(float value) { return everywhere(vdupq_n_f32(value)); }
    QS_INLINE static Floats splatHalf(uint16_t half) { return everywhere(fourHalves(vdup_n_u16(half))); }
    QS_INLINE static Floats fromBytes(uint64_t low, uint64_t high) {
        return widened(as<int8x16_t>(uint64x2_t{low, high}));
    }
    QS_INLINE static Floats loadBytes(const int8_t* bytes) { return widened(vld1q_s8(bytes)); }
    template <bool high>
    QS_INLINE static Floats loadNibbles(const uint8_t* bytes) {
        const auto both = read<int8x16_t>(bytes);
        return widened(vshrq_n_s8(high ? both : vshlq_n_s8(both, 4), 4));
    }
    template <class Half>
    QS_INLINE static Floats fromHalves(Half half) {
        return {fourHalves(uint16x4_t{half(0), half(1), half(2), half(3)}),
                fourHalves(uint16x4_t{half(4), half(5), half(6), half(7)}), vdupq_n_f32(0), vdupq_n_f32(0)};
    }
    QS_INLINE static Floats loadHalves(const void* halves) {
        return QS_FLOATS(fourHalves(partAt<uint16x4_t>(halves, q)));
    }
    QS_INLINE static Floats loadBfloats(const void* bfloats) {
        return QS_FLOATS(vshll_n_u16(partAt<uint16x4_t>(bfloats, q), 16));
    }
    QS_INLINE static Floats toFloats(const Ints& sums) {
        return QS_FLOATS(vcvtq_f32_s32(as<int32x4_t>(sums.part[q])));
    }

    /// The instruction takes signed bytes on both sides, so larger codes lose 128 first.
    template <int taken>
    struct SignedDot {
        using Code = int8_t;
        static constexpr int bias = taken;
        Ints sums = {};

        QS_INLINE void add(int /*step*/, const Ints& codes, const Ints& bytes) {
            const Ints levels = codes ^ splatWord(quant::eachByte(bias));
            sums = QS_INTS(vdotq_s32(as<int32x4_t>(sums.part[q]), as<int8x16_t>(levels.part[q]),
                                     as<int8x16_t>(bytes.part[q])));
        }
        QS_INLINE Ints total() const { return sums; }
    };
    template <int maxCode, int steps>
    using Dot = SignedDot<(maxCode < 128 ? 0 : 128)>;
    template <int maxCode, int steps>
    using PanelDot = SignedDot<0>;

    QS_INLINE static void interleave(Ints (&v)[4]) {
        const Ints low01 = QS_INTS(vzip1q_u32(as<uint32x4_t>(v[0].part[q]), as<uint32x4_t>(v[1].part[q])));
        const Ints high01 = QS_INTS(vzip2q_u32(as<uint32x4_t>(v[0].part[q]), as<uint32x4_t>(v[1].part[q])));
        const Ints low23 = QS_INTS(vzip1q_u32(as<uint32x4_t>(v[2].part[q]), as<uint32x4_t>(v[3].part[q])));
        const Ints high23 = QS_INTS(vzip2q_u32(as<uint32x4_t>(v[2].part[q]), as<uint32x4_t>(v[3].part[q])));
        v[0] = QS_INTS(vzip1q_u64(low01.part[q], low23.part[q]));
        v[1] = QS_INTS(vzip2q_u64(low01.part[q], low23.part[q]));
        v[2] = QS_INTS(vzip1q_u64(high01.part[q], high23.part[q]));
        v[3] = QS_INTS(vzip2q_u64(high01.part[q], high23.part[q]));
    }

    // A run is a register, so keeping their order costs nothing. Groups of 32 are summed into the first half.
    QS_INLINE static void interleaveRuns(Ints (&v)[4]) {
        const Ints given[] = {v[0], v[1], v[2], v[3]};
        unroll<4>([&](int n) QS_LAMBDA { v[n] = QS_INTS(given[q].part[n]); });
        interleave(v);
    }
    QS_INLINE static constexpr int laneOfRun(int n) { return n; }
    template <int group>
    QS_INLINE static Floats spread(const Floats& perGroup) {
        return perGroup;
    }
    template <int group>
    QS_INLINE static Floats joinRuns(const Ints& sums) {
        if constexpr (group == 16) return toFloats(sums);
        return toFloats(
            QS_INTS(q < 2 ? vpaddq_s32(as<int32x4_t>(sums.part[2 * q]), as<int32x4_t>(sums.part[2 * q + 1]))
                          : vdupq_n_s32(0)));
    }
    template <int group>
    QS_INLINE static Floats fmaGroups(const Floats& a, const Floats& b, const Floats& c) {
        const Floats sums = fma(a, b, c);
        return QS_FLOATS(group == 32 && q >= 2 ? c.part[q] : sums.part[q]);
    }

    QS_INLINE static Floats fma(const Floats& a, const Floats& b, const Floats& c) {
        return QS_FLOATS(vfmaq_f32(c.part[q], a.part[q], b.part[q]));
    }
    QS_INLINE static Floats max(const Floats& a, const Floats& b) {
        return QS_FLOATS(vbslq_f32(vcgtq_f32(a.part[q], b.part[q]), a.part[q], b.part[q]));
    }
    QS_INLINE static Floats powerOfTwo(const Floats& exponents) {
        const Floats biased = exponents + splat(0x1p23F + 127);
        return QS_FLOATS(vshlq_n_u32(as<uint32x4_t>(biased.part[q]), 23));
    }
    QS_INLINE static Floats keepFirst(int count, const Floats& value, const Floats& otherwise) {
        return QS_FLOATS(vbslq_f32(vcltq_s32(int32x4_t{0, 1, 2, 3} + 4 * q, vdupq_n_s32(count)),
                                   value.part[q], otherwise.part[q]));
    }

    QS_INLINE static float sum(const Floats& value) {
        const auto& [a, b, c, d] = value.part;
        return vaddvq_f32((a + b) + (c + d));
    }
    QS_INLINE static float largest(const Floats& value) {
        const auto& [a, b, c, d] = value.part;
        return vmaxvq_f32(vmaxq_f32(vmaxq_f32(a, b), vmaxq_f32(c, d)));
    }
    /// These maxima give NaN if either side is.
    QS_INLINE static float largestMagnitude(const Floats& a, const Floats& b) {
        return largest(QS_FLOATS(vmaxq_f32(vabsq_f32(a.part[q]), vabsq_f32(b.part[q]))));
    }

    QS_INLINE static void storeBytes(void* to, const Floats& value) {
        const auto eight = [&](int q) QS_LAMBDA {
            return vuzp1q_s16(as<int16x8_t>(vcvtnq_s32_f32(value.part[q])),
                              as<int16x8_t>(vcvtnq_s32_f32(value.part[q + 1])));
        };
        vst1q_s8(static_cast<int8_t*>(to), vuzp1q_s8(as<int8x16_t>(eight(0)), as<int8x16_t>(eight(2))));
    }
    QS_INLINE static void storeHalves(uint16_t* to, const Floats& value) {
        unroll<4>([&](int q)
                      QS_LAMBDA { vst1_u16(to + 4 * q, vreinterpret_u16_f16(vcvt_f16_f32(value.part[q]))); });
    }

private:
    template <class Part>
    QS_INLINE static Pack<Part> everywhere(Part part) {
        return {part, part, part, part};
    }
    QS_INLINE static float32x4_t fourHalves(uint16x4_t halves) {
        return vcvt_f32_f16(vreinterpret_f16_u16(halves));
    }
    QS_INLINE static Floats widened(int8x16_t bytes) {
        const int16x8_t shorts[] = {vmovl_s8(vget_low_s8(bytes)), vmovl_high_s8(bytes)};
        return toFloats(
            QS_INTS(q % 2 ? vmovl_high_s16(shorts[q / 2]) : vmovl_s16(vget_low_s16(shorts[q / 2]))));
    }
};

#undef QS_INTS
#undef QS_FLOATS

}  // namespace

constinit const KernelSet neonKernels = makeKernelSet<Neon>("neon");

}  // namespace qs::cpu
