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

struct Range {
    Floats least;
    Floats greatest;
};

QS_INLINE Range rangeOf(const Group& group) {
    Range range = {group.values[0], group.values[0]};
    for (int i = 1; i < group.size; ++i)
        range = {min(range.least, group.values[i]), max(range.greatest, group.values[i])};
    return range;
}

/// The value of largest magnitude, with its sign.
QS_INLINE Floats peakOf(const Group& group) {
    const Range range = rangeOf(group);
    return range.greatest > -range.least ? range.greatest : range.least;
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

/// The scale to store, once a block's levels are settled.
QS_INLINE Floats finalScale(Floats tried, const Parabola& parabola) {
    return storable(tried + ratio(parabola.slope, parabola.curvature));
}

/// The error if every weight became zero.
QS_INLINE Floats energyOf(const Group& group) {
    return sumOf(group.size,
                 [&](int i) QS_LAMBDA { return group.costs[i] * group.values[i] * group.values[i]; });
}

/// Rounds a group at one scale, and keeps the codes if there is a place for them.
template <class Levels>
QS_INLINE Parabola tryScale(const Levels& levels, const Group& group, Floats energy, Floats scale,
                            Ints* codes = nullptr) {
    const Floats inverse = reciprocal(scale);
    // Two of each sum, so that neither waits for its last addition.
    Floats errors[2] = {};
    Floats overlaps[2] = {};
    for (int pair = 0; pair < group.size; pair += 2) {
        unroll<2>([&](int side) QS_LAMBDA {
            const int i = pair + side;
            const Level level = levels.nearest(group.values[i], inverse);
            const Floats residual = fma(-scale, level.value, group.values[i]);
            const Floats costly = group.costs[i] * residual;
            errors[side] = fma(costly, residual, errors[side]);
            overlaps[side] = fma(costly, group.values[i], overlaps[side]);
            if (codes) codes[i] = level.code;
        });
    }
    // The sums over levels follow from scale * level = weight - residual. The floor is above their rounding.
    const Floats error = errors[0] + errors[1];
    const Floats overlap = overlaps[0] + overlaps[1];
    const Floats fitted = max(energy - 2 * overlap + error, 1e-5F * energy);
    return {error, (overlap - error) * inverse, fitted * inverse * inverse};
}

template <class Levels>
ScaleFit fitScale(const Levels& levels, const Group& group, Floats energy, const Sweep& landings,
                  const Sweep& more = {}) {
    const Floats peak = peakOf(group);
    ScaleFit fit;
    for (int trial = 0; trial < landings.count + more.count; ++trial) {
        const float landing =
            trial < landings.count ? valueAt(landings, trial) : valueAt(more, trial - landings.count);
        const Floats scale = peak * (1 / landing);
        fit.consider(scale, tryScale(levels, group, energy, scale));
    }
    return fit;
}

/// The block's scale is to its groups' ideal scales what a group's scale is to its weights.
template <class Steps>
Floats fitBlockScale(const Search& search, const Group& idealScales) {
    return storableOutwards(fitScale(Steps(), idealScales, energyOf(idealScales), search.topSteps).scale);
}

/// One of the search's steps around `ideal`.
template <class Steps>
QS_INLINE Level nearbyStep(const Search& search, Floats ideal, int trial) {
    return Steps().nearest(ideal + Steps::spacing * (trial - 0.5F * (search.nearbySteps - 1)));
}

/// For blocks with one scale.
template <class Levels, int size>
void searchScale(const Search& search, const Levels& levels, const Group& block, Coded<size>& coded) {
    const Floats energy = energyOf(block);
    const Floats scale =
        storableOutwards(fitScale(levels, block, energy, search.landings[0], search.landings[1]).scale);
    coded.scale = finalScale(scale, tryScale(levels, block, energy, scale, coded.codes));
}

/// For blocks whose groups each take a whole step of the block's scale.
template <class Steps, int groupSize, class Levels, int size>
void searchSteps(const Search& search, const Levels& levels, const Group& block, Coded<size>& coded) {
    constexpr int groups = size / groupSize;
    Floats energies[groups];
    Floats ideals[groups];
    Floats curvatures[groups];
    for (int g = 0; g < groups; ++g) {
        const Group group = block.part(g, groupSize);
        energies[g] = energyOf(group);
        const ScaleFit fit = fitScale(levels, group, energies[g], search.landings[0], search.landings[1]);
        ideals[g] = fit.scale;
        curvatures[g] = fit.curvature;
    }
    const Floats scale = fitBlockScale<Steps>(search, {ideals, curvatures, groups});

    Parabola whole;
    for (int g = 0; g < groups; ++g) {
        const Group group = block.part(g, groupSize);
        const Floats ideal = ratio(ideals[g], scale);
        Floats least = splat(infinity);
        Floats best = Steps().nearest(ideal).value;
        for (int trial = 0; trial < search.nearbySteps; ++trial) {
            const Floats step = nearbyStep<Steps>(search, ideal, trial).value;
            const Floats error = tryScale(levels, group, energies[g], scale * step).error;
            best = error < least ? step : best;
            least = min(error, least);
        }
        coded.steps[g] = Steps().nearest(best).code;
        whole.add(tryScale(levels, group, energies[g], scale * best, coded.codes + g * groupSize), best);
    }
    coded.scale = finalScale(scale, whole);
}

}  // namespace
}  // namespace qs::encode
