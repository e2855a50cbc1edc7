#pragma once

// Fitting weight = scale * code + offset.

#include "encode/kernels/scale_fit.h"

namespace qs::encode {
namespace {

struct Line {
    Floats scale = {};
    Floats offset = {};
};

/// The error around a line, with the codes held: a Parabola in the scale, and the terms of the offset.
struct Bowl {
    Parabola inScale;
    Floats offsetSlope = {};
    Floats offsetCurvature = {};
    Floats coupling = {};

    /// Adds a group whose scale and offset are these steps times this one's.
    QS_INLINE void add(const Bowl& group, const Line& steps) {
        inScale.add(group.inScale, steps.scale);
        offsetSlope = fma(group.offsetSlope, steps.offset, offsetSlope);
        offsetCurvature = fma(group.offsetCurvature, steps.offset * steps.offset, offsetCurvature);
        coupling = fma(group.coupling, steps.scale * steps.offset, coupling);
    }
};

struct LineFit {
    Line line;
    Floats error = splat(infinity);
    Floats curvature = {};

    /// Moves to the lowest point of a trial's bowl whose offset is at most `ceiling`, if that is lower.
    QS_INLINE void consider(const Line& tried, const Bowl& bowl, float ceiling) {
        const Floats inverse = reciprocal(bowl.inScale.curvature);
        const Floats tilt = bowl.coupling * inverse;
        const Floats free = fma(-tilt, bowl.coupling, bowl.offsetCurvature);
        // With nearly all the cost on one code, scale and offset cannot be told apart.
        const Floats wanted = free > 1e-5F * bowl.offsetCurvature
                                  ? fma(-tilt, bowl.inScale.slope, bowl.offsetSlope) / free
                                  : Floats{};
        const Floats shift = min(wanted, ceiling - tried.offset);
        const Floats slope = fma(-shift, bowl.coupling, bowl.inScale.slope);
        const Floats change = slope * inverse;
        const Floats least = bowl.inScale.error -
                             shift * fma(-shift, bowl.offsetCurvature, 2 * bowl.offsetSlope) - change * slope;
        const Ints better = least < error;
        line = {better ? tried.scale + change : line.scale, better ? tried.offset + shift : line.offset};
        curvature = better ? bowl.inScale.curvature : curvature;
        error = better ? least : error;
    }
};

QS_INLINE Floats totalCost(const Group& group) {
    return sumOf(group.size, [&](int i) QS_LAMBDA { return group.costs[i]; });
}

/// Rounds a group on one line, and keeps the codes if there is a place for them.
template <class Levels>
QS_INLINE Bowl tryLine(const Group& group, Floats cost, const Line& line, Ints* codes = nullptr) {
    const Floats inverse = reciprocal(line.scale);
    Bowl bowl = {.inScale = {}, .offsetCurvature = cost};
    for (int i = 0; i < group.size; ++i) {
        const Floats above = group.values[i] - line.offset;
        const Level level = Levels().nearest(above, inverse);
        const Floats residual = fma(-line.scale, level.value, above);
        bowl.inScale.add(group.costs[i], residual, level.value);
        bowl.offsetSlope += group.costs[i] * residual;
        bowl.coupling += group.costs[i] * level.value;
        if (codes) codes[i] = level.code;
    }
    return bowl;
}

template <class Levels>
LineFit fitLine(const Search& search, const Group& group, Floats cost, float ceiling) {
    const Range range = rangeOf(group);
    const Floats least = min(range.least, splat(ceiling));
    const auto& [lows, highs] = search.landings;
    LineFit fit;
    const auto consider = [&](Line line)
                              QS_LAMBDA { fit.consider(line, tryLine<Levels>(group, cost, line), ceiling); };
    for (int low = 0; low < lows.count; ++low) {
        for (int high = 0; high < highs.count; ++high) {
            const Floats scale = (range.greatest - least) * (1 / (valueAt(highs, high) - valueAt(lows, low)));
            consider({scale, least - scale * valueAt(lows, low)});
        }
    }
    consider(fit.line);
    return fit;
}

/// Sets the scale and offset to store, once a block's codes are settled.
template <int size>
void finishLine(const Line& tried, const Bowl& bowl, Coded<size>& coded) {
    LineFit fit;
    fit.consider(tried, bowl, infinity);
    const auto [scale, offset] = fit.line;
    coded.scale = storable(scale);
    // The offset makes up for what rounding did to the scale.
    coded.offset = storable(fma(scale - coded.scale, ratio(bowl.coupling, bowl.offsetCurvature), offset));
}

/// For blocks with one scale and offset.
template <class Levels, int size>
void searchLine(const Search& search, const Group& block, Coded<size>& coded) {
    const Floats cost = totalCost(block);
    const Line ideal = fitLine<Levels>(search, block, cost, largestHalf).line;
    const Line line = {storableOutwards(ideal.scale), storable(ideal.offset)};
    finishLine(line, tryLine<Levels>(block, cost, line, coded.codes), coded);
}

/// For blocks whose groups each take whole steps of the block's scale and of its offset, which is negative.
template <class Steps, int groupSize, class Levels, int size>
void searchLineSteps(const Search& search, const Group& block, Coded<size>& coded) {
    constexpr int groups = size / groupSize;
    Floats scales[groups];
    Floats offsets[groups];
    Floats curvatures[groups];
    Floats costs[groups];
    for (int g = 0; g < groups; ++g) {
        costs[g] = totalCost(block.part(g, groupSize));
        const LineFit fit = fitLine<Levels>(search, block.part(g, groupSize), costs[g], 0);
        scales[g] = fit.line.scale;
        offsets[g] = fit.line.offset;
        curvatures[g] = fit.curvature;
    }
    const Line unit = {fitBlockScale<Steps>(search, {scales, curvatures, groups}),
                       fitBlockScale<Steps>(search, {offsets, costs, groups})};
    const auto lineOf = [&](const Line& steps)
                            QS_LAMBDA { return Line{unit.scale * steps.scale, unit.offset * steps.offset}; };

    Bowl whole;
    for (int g = 0; g < groups; ++g) {
        const Group group = block.part(g, groupSize);
        const Floats typicalCode = sqrt(curvatures[g] / costs[g]);
        Floats least = splat(infinity);
        Line best;
        for (int trial = 0; trial < search.nearbySteps; ++trial) {
            const Floats step = nearbyStep<Steps>(search, ratio(scales[g], unit.scale), trial).value;
            // Another scale turns the line about the group's middle, not about code 0.
            const Floats offset = fma(scales[g] - unit.scale * step, typicalCode, offsets[g]);
            const Floats idealOffset = ratio(offset, unit.offset);
            for (int offsetTrial = 0; offsetTrial < search.nearbySteps; ++offsetTrial) {
                const Line steps = {step, nearbyStep<Steps>(search, idealOffset, offsetTrial).value};
                const Floats error = tryLine<Levels>(group, costs[g], lineOf(steps)).inScale.error;
                const Ints better = error < least;
                best = {better ? steps.scale : best.scale, better ? steps.offset : best.offset};
                least = min(error, least);
            }
        }
        coded.steps[g] = truncated(best.scale);
        coded.offsetSteps[g] = truncated(best.offset);
        whole.add(tryLine<Levels>(group, costs[g], lineOf(best), coded.codes + g * groupSize), best);
    }
    finishLine(unit, whole, coded);
}

}  // namespace
}  // namespace qs::encode
