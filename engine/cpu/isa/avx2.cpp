#include "cpu/isa/avx2.h"

#include <bit>

#include "cpu/kernels/make_kernel_set.h"

namespace qs::cpu {
namespace {

struct Avx2 : Avx2Base<Avx2> {
    static constexpr bool fullByteDot = false;

    /// Pins the order of additions; regrouped, they need more registers than there are.
    QS_INLINE static IntHalf pinned(IntHalf sum) {
        asm("" : "+x"(sum));
        return sum;
    }

    /// The only byte multiply here adds pairs of products into 16 bits, with saturation. Those are widened
    /// after each `run` of steps, as many as stay exact. Codes of eight bits, whose run is 0, give their sign
    /// to the bytes.
    template <int run>
    struct PairDot {
        using Code = uint8_t;
        static constexpr int bias = run == 0 ? 128 : 0;
        Ints sums = {};
        Ints pairs = {};

        QS_INLINE void add(int step, const Ints& codes, const Ints& bytes) {
            constexpr int length = run + (run == 0);
            unroll<2>([&](int h) QS_LAMBDA {
                IntHalf left = codes.part[h];
                IntHalf right = bytes.part[h];
                if constexpr (run == 0) {
                    const IntHalf centred = left ^ _mm256_set1_epi8(-128);
                    left = _mm256_abs_epi8(centred);
                    right = _mm256_sign_epi8(right, centred);
                }
                const IntHalf products = _mm256_maddubs_epi16(left, right);
                pairs.part[h] =
                    step % length == 0 ? products : pinned(_mm256_add_epi16(pairs.part[h], products));
                if ((step + 1) % length != 0) return;
                const IntHalf widened = _mm256_madd_epi16(pairs.part[h], _mm256_set1_epi16(1));
                sums.part[h] = step < length ? widened : pinned(_mm256_add_epi32(sums.part[h], widened));
            });
        }
        QS_INLINE Ints total() const { return sums; }
    };

    /// For codes of eight bits, multiplying shorts takes fewer instructions than moving signs does.
    struct ShortDot {
        using Code = int16_t;
        static constexpr int bias = 0;
        Ints sums = {};

        QS_INLINE void add(int /*step*/, const Ints& codes, const Ints& shorts) {
            unroll<2>([&](int h) QS_LAMBDA {
                sums.part[h] =
                    pinned(_mm256_add_epi32(sums.part[h], _mm256_madd_epi16(codes.part[h], shorts.part[h])));
            });
        }
        QS_INLINE Ints total() const { return sums; }
    };
    QS_INLINE static void storeWidened(int16_t* to, const Ints& bytes) {
        unroll<2>([&](int h) QS_LAMBDA {
            store(to + 32 * h, Ints{_mm256_cvtepi8_epi16(_mm256_castsi256_si128(bytes.part[h])),
                                    _mm256_cvtepi8_epi16(_mm256_extracti128_si256(bytes.part[h], 1))});
        });
    }

    template <int maxCode, int steps>
    using Dot = PairDot<smaller(steps, std::bit_floor(128U / maxCode))>;
    template <int maxCode, int steps>
    using PanelDot = std::conditional_t<(maxCode > 128), ShortDot, Dot<maxCode, steps>>;
};

}  // namespace

constinit const KernelSet avx2Kernels = makeKernelSet<Avx2>("avx2");

}  // namespace qs::cpu
