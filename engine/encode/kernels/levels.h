#pragma once

// The numbers that codes and steps stand for. Each kind finds the one nearest to value * factor.

#include "encode/kernels/lanes.h"
#include "quant/formats/codebooks.h"

namespace qs::encode {
namespace {

struct Level {
    Floats value;
    Ints code;
};

template <int lowest, int highest>
struct WholeLevels {
    QS_INLINE Level nearest(Floats value, Floats factor = splat(1)) const {
        // Floats of this size are whole, and ordered as their bits are. Clamping the bits leaves the
        // multipliers free.
        constexpr float bias = 0x1.8p23F;
        const Ints first = bitsOf(splat(bias + lowest));
        const Ints bits = clamp(bitsOf(fma(value, factor, splat(bias))), first, first + (highest - lowest));
        return {fromBits(bits) - bias, bits - first};
    }
    static constexpr float spacing = 1;
};

/// 1, 3 and so on to 31.
struct OddLevels {
    QS_INLINE Level nearest(Floats value, Floats factor = splat(1)) const {
        const Level half = WholeLevels<0, 15>().nearest(fma(value, factor, splat(-1)), splat(0.5F));
        return {fma(half.value, splat(2), splat(1)), half.code};
    }
    static constexpr float spacing = 2;
};

class Iq4Levels {
public:
    Iq4Levels() { std::memcpy(levels_, quant::iq4Levels.entries, sizeof quant::iq4Levels.entries); }

    QS_INLINE Level nearest(Floats value, Floats factor) const {
        // A cubic comes within half a code of the truth, which leaves two neighbours to choose from.
        const Floats x = clamp(value * factor, -116, 102);
        const Ints code = truncated(
            fma(fma(fma(splat(-1.493e-6F), x, splat(-1.2e-5F)), x, splat(0.08174F)), x, splat(7.904F)));
        const Ints below = lookup(levels_, code);
        const Ints above = lookup(levels_ + 1, code);
        const Ints isBelow = below + above > truncated(fma(x, splat(2), splat(2 * quant::iq4Zero)));
        return {toFloats((isBelow ? below : above) - quant::iq4Zero), code + 1 + isBelow};
    }

private:
    uint8_t levels_[17] = {};
};

}  // namespace
}  // namespace qs::encode
