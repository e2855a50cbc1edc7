#pragma once

// The numbers that codes and steps stand for. Each kind finds the one nearest to a value.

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
    QS_INLINE Level nearest(Floats value) const {
        const Floats level = rounded(clamp(value, lowest, highest));
        return {level, truncated(level) - lowest};
    }
    static constexpr float spacing = 1;
};

/// 1, 3 and so on to 31.
struct OddLevels {
    QS_INLINE Level nearest(Floats value) const {
        const Level half = WholeLevels<0, 15>().nearest(fma(value, splat(0.5F), splat(-0.5F)));
        return {fma(half.value, splat(2), splat(1)), half.code};
    }
    static constexpr float spacing = 2;
};

class Iq4Levels {
public:
    Iq4Levels() {
        for (int code = 0; code < 16; ++code) levels_[code] = quant::iq4Levels[code] - quant::iq4Zero;
    }

    QS_INLINE Level nearest(Floats value) const {
        // A cubic comes within half a code of the truth, which leaves two neighbours to choose from.
        const Floats x = clamp(value, -116, 102);
        const Ints code = truncated(
            fma(fma(fma(splat(-1.493e-6F), x, splat(-1.2e-5F)), x, splat(0.08174F)), x, splat(7.904F)));
        const Floats below = lookup(levels_, code);
        const Floats above = lookup(levels_ + 1, code);
        const Ints isAbove = x + x > below + above;
        return {isAbove ? above : below, code - isAbove};
    }

private:
    float levels_[17] = {};
};

}  // namespace
}  // namespace qs::encode
