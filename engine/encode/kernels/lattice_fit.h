#pragma once

// Fitting weights to a codebook's points, with signs apart.

#include "encode/kernels/point_finder.h"

namespace qs::encode {
namespace {

/// Between the root mean square and the peak.
inline Floats typicalLarge(const Group& group) {
    Floats squares = {};
    Floats shares = {};
    for (int i = 0; i < group.size; ++i) {
        const Floats share = sqrt(group.costs[i]) * abs(group.values[i]);
        squares = fma(share * group.values[i], group.values[i], squares);
        shares += share;
    }
    return sqrt(ratio(squares, shares));
}

/// Takes the signs off eight weights. If only an even number may be negative, the weight that loses least by
/// it may get the wrong sign, and so a magnitude below zero.
inline Ints splitSigns(const Group& octet, bool evenOnly, Floats lowestLevel, Floats* magnitudes) {
    Ints signs = {};
    Ints isOdd = {};
    Ints cheapest = {};
    Floats least = splat(infinity);
    for (int i = 0; i < 8; ++i) {
        const Ints isNegative = octet.values[i] < 0;
        signs |= isNegative & (1 << i);
        isOdd ^= isNegative;
        const Floats magnitude = abs(octet.values[i]);
        const Floats loss = octet.costs[i] * magnitude * fma(lowestLevel, splat(3), magnitude);
        cheapest = loss < least ? Ints{} + (1 << i) : cheapest;
        least = min(loss, least);
    }
    if (evenOnly) signs ^= isOdd & cheapest;
    for (int i = 0; i < 8; ++i) magnitudes[i] = (signs & (1 << i)) != 0 ? -octet.values[i] : octet.values[i];
    return signs;
}

/// For blocks whose groups each take an odd step of the block's scale.
template <int pointSize>
class LatticeSearch {
public:
    LatticeSearch(const Search& search, int groupSize, const Group& block)
        : search_(search),
          index_(latticeIndex(search.type)),
          finder_(index_),
          block_(block),
          groupSize_(groupSize),
          groups_(block.size / groupSize) {}

    void run(bool evenSigns, Coded<256>& coded) {
        fitGroups(evenSigns, coded.signs);
        const Floats scale = fitBlockScale<OddLevels>(search_, {ideals_, curvatures_, groups_});
        coded.scale = finalScale(scale, chooseSteps(scale, coded));
    }

private:
    static constexpr int mostGroups = 16;

    void tryScales() {
        finder_.tryScales({magnitudes_, block_.costs, block_.size}, groupSize_, scales_, tried_, found_);
    }

    void fitGroups(bool evenSigns, Ints* signs) {
        const Sweep& landings = search_.landings[0];
        Floats typicals[mostGroups];
        for (int g = 0; g < groups_; ++g) typicals[g] = typicalLarge(block_.part(g, groupSize_));
        const float lowest = index_.magnitudes[0][0] * index_.unit / valueAt(landings, landings.count / 2);
        for (int octet = 0; octet < block_.size / 8; ++octet) {
            signs[octet] = splitSigns(block_.part(octet, 8), evenSigns,
                                      lowest * typicals[8 * octet / groupSize_], magnitudes_ + 8 * octet);
        }
        ScaleFit fits[mostGroups];
        for (int trial = 0; trial < landings.count; ++trial) {
            for (int g = 0; g < groups_; ++g) scales_[g] = typicals[g] / valueAt(landings, trial);
            tryScales();
            for (int g = 0; g < groups_; ++g) fits[g].consider(scales_[g], tried_[g]);
        }
        for (int g = 0; g < groups_; ++g) {
            ideals_[g] = max(fits[g].scale, Floats{});
            curvatures_[g] = fits[g].curvature;
        }
    }

    Parabola chooseSteps(Floats scale, Coded<256>& coded) {
        const int groupPoints = groupSize_ / pointSize;
        Parabola best[mostGroups];
        for (int trial = 0; trial < search_.nearbySteps; ++trial) {
            Level steps[mostGroups];
            for (int g = 0; g < groups_; ++g) {
                steps[g] = nearbyStep<OddLevels>(search_, ratio(ideals_[g], scale), trial);
                scales_[g] = scale * steps[g].value;
            }
            tryScales();
            for (int g = 0; g < groups_; ++g) {
                const Ints better = tried_[g].error < best[g].error;
                const auto keep = [&](auto& kept, auto latest) QS_LAMBDA {
                    kept = trial == 0 ? latest : better ? latest : kept;
                };
                keep(best[g].error, tried_[g].error);
                keep(best[g].slope, tried_[g].slope);
                keep(best[g].curvature, tried_[g].curvature);
                keep(coded.steps[g], steps[g].code);
                for (int point = g * groupPoints; point < (g + 1) * groupPoints; ++point)
                    keep(coded.codes[point], found_[point]);
            }
        }
        for (int point = 0; point < groups_ * groupPoints; ++point)
            coded.codes[point] = finder_.numberOf(coded.codes[point]);
        Parabola whole;
        for (int g = 0; g < groups_; ++g) whole.add(best[g], toFloats(2 * coded.steps[g] + 1));
        return whole;
    }

    const Search& search_;
    const LatticeIndex& index_;
    PointFinder<pointSize> finder_;
    Group block_;
    int groupSize_;
    int groups_;
    Floats magnitudes_[256];
    Floats ideals_[mostGroups];
    Floats curvatures_[mostGroups];
    // The latest trial.
    Floats scales_[mostGroups];
    Parabola tried_[mostGroups];
    Ints found_[256 / pointSize];
};

}  // namespace
}  // namespace qs::encode
