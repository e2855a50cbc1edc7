#include "cpu/isa/avx2.h"
#include "cpu/kernels/make_kernel_set.h"

namespace qs::cpu {
namespace {

struct AvxVnni : Avx2Base<AvxVnni> {
    static constexpr bool fullByteDot = true;

    struct VnniDot {
        using Code = uint8_t;
        static constexpr int bias = 0;
        Ints sums = {};

        QS_INLINE void add(int /*step*/, const Ints& codes, const Ints& bytes) {
            unroll<2>([&](int h) QS_LAMBDA {
                // As an intrinsic, GCC 12 copies the accumulator around every use.
                asm("%{vex%} vpdpbusd %2, %1, %0"
                    : "+x"(sums.part[h])
                    : "x"(codes.part[h]), "xm"(bytes.part[h]));
            });
        }
        QS_INLINE Ints total() const { return sums; }
    };

    template <int maxCode, int steps>
    using Dot = VnniDot;
    template <int maxCode, int steps>
    using PanelDot = VnniDot;
};

}  // namespace

constinit const KernelSet avxVnniKernels = makeKernelSet<AvxVnni>("avxvnni");

}  // namespace qs::cpu
