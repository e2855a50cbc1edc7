#pragma once

// Fitting weight = scale * level.

#include "encode/kernels/batch.h"
#include "encode/kernels/levels.h"

namespace qs::encode {
namespace {

constexpr float largestHalf = 65504;
constexpr float infinity = __builtin_inff();

QS_INLINE float valueAt(const Sweep& sweep, int index) {
    return sweep.first + sweep.step * index;
}

QS_INLINE Floats storable(Floats scale) {
    return roundedToHalf(clamp(scale, -largestHalf, largestHalf));
}

/// Rounds away from zero where halves are coarse, so that the levels still reach the largest weights.
QS_INLINE Floats storableOutwards(Floats scale) {
    return storable(scale == 0 ? scale : scale + withSignOf(scale, 0x1p-25F));
}

/// The value of largest magnitude, with its sign; the first of equals. A NaN wins.
QS_INLINE Floats peakOf(const Floats* values, int size) {
    Floats peak = {};
    Ints largest = {};
    for (int i = 0; i < size; ++i) {
        const Ints magnitude = bitsOf(abs(values[i]));
        peak = magnitude > largest ? values[i] : peak;
        largest = magnitude > largest ? magnitude : largest;
    }
    return peak;
}

/// With the levels held, the error at scale + change is error - 2 * slope * change + curvature * change^2.
/// Summing residuals keeps the small differences between trials, which sums of whole weights would lose.
struct Parabola {
    Floats error = {};
    Floats slope = {};
    Floats curvature = {};

    QS_INLINE void add(Floats cost, Floats residual, Floats level) {
        const Floats costly = cost * residual;
        error = fma(costly, residual, error);
        slope = fma(costly, level, slope);
        curvature = fma(cost * level, level, curvature);
    }
    /// Adds a group whose scale is `step` times this one's.
    QS_INLINE void add(const Parabola& group, Floats step) {
        error += group.error;
        slope = fma(group.slope, step, slope);
        curvature = fma(group.curvature, step * step, curvature);
    }
};

struct ScaleFit {
    Floats scale = {};
    Floats error = splat(infinity);
    Floats curvature = {};

    /// Moves to the bottom of a trial's parabola, if that is lower.
    QS_INLINE void consider(Floats tried, const Parabola& parabola) {
        const Floats change = ratio(parabola.slope, parabola.curvature);
        const Floats least = fma(-change, parabola.slope, parabola.error);
        const Ints better = least < error;
        scale = better ? tried + change : scale;
        curvature = better ? parabola.curvature : curvature;
        error = better ? least : error;
    }
};

/// Least squares leaves weights too small by the error's share of their energy. Unlike noise, that adds up
/// along a row and from layer to layer.
QS_INLINE Floats regainFactor(const Search& search, Floats error, Floats energy) {
    return fma(clamp(ratio(error, energy), 0, 0.25F), splat(search.regain), splat(1));
}

/// The scale to store, once a block's levels are settled.
inline Floats finalScale(const Search& search, Floats tried, const Parabola& parabola) {
    ScaleFit fit;
    fit.consider(tried, parabola);
    return storable(fit.scale * regainFactor(search, fit.error, fit.scale * fit.scale * fit.curvature));
}

/// Rounds a group at one scale, and keeps the codes if there is a place for them.
template <class Levels>
QS_INLINE Parabola tryScale(const Levels& levels, const Group& group, Floats scale, Ints* codes = nullptr) {
    const Floats inverse = reciprocal(scale);
    Parabola parabola;
    for (int i = 0; i < group.size; ++i) {
        const Level level = levels.nearest(group.values[i] * inverse);
        parabola.add(group.costs[i], fma(-scale, level.value, group.values[i]), level.value);
        if (codes) codes[i] = level.code;
    }
    return parabola;
}

template <class Levels>
ScaleFit fitScale(const Levels& levels, const Group& group, const Sweep& landings, const Sweep& more = {}) {
    const Floats peak = peakOf(group.values, group.size);
    ScaleFit fit;
    for (int trial = 0; trial < landings.count + more.count; ++trial) {
        const float landing =
            trial < landings.count ? valueAt(landings, trial) : valueAt(more, trial - landings.count);
        const Floats scale = peak * (1 / landing);
        fit.consider(scale, tryScale(levels, group, scale));
    }
    return fit;
}

/// The block's scale is to its groups' ideal scales what a group's scale is to its weights.
template <class Steps>
Floats fitBlockScale(const Search& search, const Group& idealScales) {
    return storableOutwards(fitScale(Steps(), idealScales, search.topSteps).scale);
}

/// One of the search's steps around `ideal`.
template <class Steps>
QS_INLINE Level nearbyStep(const Search& search, Floats ideal, int trial) {
    return Steps().nearest(ideal + Steps::spacing * (trial - 0.5F * (search.nearbySteps - 1)));
}

/// For blocks with one scale.
template <class Levels, int size>
void searchScale(const Search& search, const Levels& levels, const Group& block, Coded<size>& coded) {
    const Floats scale =
        storableOutwards(fitScale(levels, block, search.landings[0], search.landings[1]).scale);
    coded.scale = finalScale(search, scale, tryScale(levels, block, scale, coded.codes));
}

/// For blocks whose groups each take a whole step of the block's scale.
template <class Steps, int groupSize, class Levels, int size>
void searchSteps(const Search& search, const Levels& levels, const Group& block, Coded<size>& coded) {
    constexpr int groups = size / groupSize;
    Floats ideals[groups];
    Floats curvatures[groups];
    for (int g = 0; g < groups; ++g) {
        const ScaleFit fit =
            fitScale(levels, block.part(g, groupSize), search.landings[0], search.landings[1]);
        ideals[g] = fit.scale;
        curvatures[g] = fit.curvature;
    }
    const Floats scale = fitBlockScale<Steps>(search, {ideals, curvatures, groups});

    Parabola whole;
    for (int g = 0; g < groups; ++g) {
        const Group group = block.part(g, groupSize);
        const Floats ideal = ratio(ideals[g], scale);
        Floats least = splat(infinity);
        Floats best = {};
        for (int trial = 0; trial < search.nearbySteps; ++trial) {
            const Floats step = nearbyStep<Steps>(search, ideal, trial).value;
            const Floats error = tryScale(levels, group, scale * step).error;
            best = error < least ? step : best;
            least = min(error, least);
        }
        coded.steps[g] = Steps().nearest(best).code;
        whole.add(tryScale(levels, group, scale * best, coded.codes + g * groupSize), best);
    }
    coded.scale = finalScale(search, scale, whole);
}

}  // namespace
}  // namespace qs::encode
