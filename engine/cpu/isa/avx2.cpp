#include "cpu/isa/avx2.h"

#include "cpu/kernels/make_kernel_set.h"

namespace qs::cpu {
namespace {

/// The only byte multiply here adds pairs of products into 16 bits, with saturation. How to stay exact
/// depends on how large the codes are.
enum class Codes { Small, Medium, Full };

struct Avx2 : Avx2Base<Avx2> {
    static constexpr bool fullByteDot = false;

    template <Codes size>
    struct PairDot {
        static constexpr int bias = size == Codes::Full ? 128 : 0;
        Ints sums = {};

        QS_INLINE void add(const Ints& codes, const Ints& bytes) {
            unroll<2>([&](int h) QS_LAMBDA {
                IntHalf left = codes.part[h];
                IntHalf right = bytes.part[h];
                if constexpr (size == Codes::Full) {
                    const IntHalf centred = left ^ _mm256_set1_epi8(-128);
                    left = _mm256_abs_epi8(centred);
                    right = _mm256_sign_epi8(right, centred);
                }
                const IntHalf pairs = _mm256_maddubs_epi16(left, right);
                IntHalf sum = size == Codes::Small ? _mm256_add_epi16(sums.part[h], pairs)
                                                   : _mm256_add_epi32(sums.part[h], widen(pairs));
                // Pins the order of the additions; regrouped, they need more registers than there are.
                asm("" : "+x"(sum));
                sums.part[h] = sum;
            });
        }
        QS_INLINE Floats total() const {
            return toFloats(size == Codes::Small ? Ints{widen(sums.part[0]), widen(sums.part[1])} : sums);
        }
        QS_INLINE static IntHalf widen(IntHalf pairs) {
            return _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
        }
    };

    template <int maxCode, int steps>
    using Dot = PairDot<(maxCode * steps <= 128 ? Codes::Small
                         : maxCode <= 128       ? Codes::Medium
                                                : Codes::Full)>;
};

}  // namespace

constinit const KernelSet avx2Kernels = makeKernelSet<Avx2>("avx2");

}  // namespace qs::cpu
