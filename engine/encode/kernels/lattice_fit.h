#pragma once

// Fitting weights to a codebook's points, with signs apart.

#include "encode/kernels/scale_fit.h"
#include "encode/lattice_index.h"

namespace qs::encode {
namespace {

constexpr int digitBits = 4;

/// Replaces a cost's last bits, so that a minimum also says where it came from.
QS_INLINE Floats tagged(Floats cost, int digits, Ints tag) {
    return fromBits((bitsOf(cost) & -(1 << digits * digitBits)) | tag);
}

/// Finds the nearest point by trying them all. A point's cost is the sum of its two halves', and a run shares
/// the second half, so each point takes one minimum.
template <int pointSize>
class PointFinder {
public:
    /// Points that are found together, to share the walk through the codebook.
    static constexpr int together = 16 / pointSize;

    explicit PointFinder(const LatticeIndex& index) : index_(index) {}

    /// Rounds a group at one scale, and gives each point's four digits.
    [[gnu::noinline]] Parabola tryScale(const Group& group, Floats scale, Ints* found) {
        Parabola parabola;
        for (int first = 0; first < group.size; first += 16, found += together) {
            const Group part = group.part(first / 16, 16);
            priceQuarters(part, scale);
            priceBeginnings();
            findCheapest(found);
            for (int i = 0; i < 16; ++i) {
                const Ints digit = found[i / pointSize] >> (i % pointSize / quarterSize * digitBits);
                const Floats level = lookup(index_.magnitudes[i % quarterSize], digit);
                parabola.add(part.costs[i], fma(-scale, level, part.values[i]), level);
            }
        }
        return parabola;
    }

    Ints numberOf(Ints digits) const {
        Ints numbers = {};
        for (int lane = 0; lane < lanes; ++lane) {
            const int own = digits[lane];
            numbers[lane] = index_.points[own >> 12 & 15][own >> 8 & 15][own >> 4 & 15][own & 15];
        }
        return numbers;
    }

private:
    static constexpr int quarterSize = pointSize / 4;
    static constexpr int levelCount = quarterSize == 2 ? 3 : 8;
    static constexpr int digitCount = quarterSize == 2 ? 9 : 8;

    /// Less the cost that no level avoids, which could drown the differences between points.
    QS_INLINE void priceLevels(Floats value, Floats cost, Floats scale, Floats (&prices)[levelCount]) const {
        Floats least = splat(infinity);
        unroll<levelCount>([&](int level) QS_LAMBDA {
            const Floats residual = fma(-scale, splat(index_.magnitudes[0][level]), value);
            prices[level] = residual * residual;
            least = min(least, prices[level]);
        });
        // The constant keeps a tagged zero from being denormal.
        unroll<levelCount>(
            [&](int level) QS_LAMBDA { prices[level] = fma(prices[level] - least, cost, splat(1e-30F)); });
    }

    QS_INLINE void priceQuarters(const Group& group, Floats scale) {
        for (int quarter = 0; quarter < 4 * together; ++quarter) {
            Floats prices[quarterSize][levelCount];
            unroll<quarterSize>([&](int place) QS_LAMBDA {
                const int i = quarter * quarterSize + place;
                priceLevels(group.values[i], group.costs[i], scale, prices[place]);
            });
            unroll<digitCount>([&](int digit) QS_LAMBDA {
                Floats price = prices[0][digit % levelCount];
                if constexpr (quarterSize == 2) price += prices[1][digit / levelCount];
                quarters_[quarter % 4][digit][quarter / 4] = price;
            });
        }
    }

    QS_INLINE void priceBeginnings() {
        for (int point = 0; point < together; ++point) {
            Floats firsts[digitCount];
            unroll<digitCount>([&](int first) QS_LAMBDA { firsts[first] = quarters_[0][first][point]; });
            for (int second = 0; second < digitCount; ++second) {
                const Floats price = quarters_[1][second][point];
                const Ints tag = Ints{} + (second << digitBits);
                unroll<digitCount>([&](int first) QS_LAMBDA {
                    beginnings_[second * LatticeIndex::mostDigits + first][point] =
                        tagged(firsts[first] + price, 2, tag | first);
                });
            }
        }
    }

    QS_INLINE void findCheapest(Ints* found) const {
        Floats cheapest[together];
        unroll<together>([&](int point) QS_LAMBDA { cheapest[point] = splat(infinity); });
        int number = 0;
        for (int r = 0; r < index_.runCount; ++r) {
            const LatticeIndex::Run run = index_.runs[r];
            Floats least[together];
            const Floats* prices = beginnings_[index_.beginnings[number]];
            unroll<together>([&](int point) QS_LAMBDA { least[point] = prices[point]; });
            while (++number < run.end) {
                prices = beginnings_[index_.beginnings[number]];
                unroll<together>([&](int point)
                                     QS_LAMBDA { least[point] = min(least[point], prices[point]); });
            }
            const int ending = (run.third | run.fourth << digitBits) << 2 * digitBits;
            unroll<together>([&](int point) QS_LAMBDA {
                const Floats price =
                    least[point] + quarters_[2][run.third][point] + quarters_[3][run.fourth][point];
                cheapest[point] =
                    min(cheapest[point], tagged(price, 4, (bitsOf(least[point]) & 0xFF) | ending));
            });
        }
        unroll<together>([&](int point) QS_LAMBDA { found[point] = bitsOf(cheapest[point]); });
    }

    const LatticeIndex& index_;
    Floats quarters_[4][digitCount][together];
    Floats beginnings_[digitCount * LatticeIndex::mostDigits][together];
};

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

template <int pointSize>
void searchLattice(const Search& search, int groupSize, bool evenSigns, const Group& block,
                   Coded<256>& coded) {
    const LatticeIndex& index = latticeIndex(search.type);
    const Sweep& landings = search.landings[0];
    const int groups = block.size / groupSize;
    const int groupPoints = groupSize / pointSize;
    PointFinder<pointSize> finder(index);
    Floats magnitudes[256];
    const Group folded = {magnitudes, block.costs, block.size};
    Ints found[32 / pointSize];

    Floats ideals[16];
    Floats curvatures[16];
    for (int g = 0; g < groups; ++g) {
        const Floats typical = typicalLarge(block.part(g, groupSize));
        const Floats lowestLevel = typical * (index.magnitudes[0][0] / valueAt(landings, landings.count / 2));
        for (int octet = g * groupSize / 8; octet < (g + 1) * groupSize / 8; ++octet)
            coded.signs[octet] =
                splitSigns(block.part(octet, 8), evenSigns, lowestLevel, magnitudes + 8 * octet);
        ScaleFit fit;
        for (int trial = 0; trial < landings.count; ++trial) {
            const Floats scale = typical / valueAt(landings, trial);
            fit.consider(scale, finder.tryScale(folded.part(g, groupSize), scale, found));
        }
        ideals[g] = max(fit.scale, Floats{});
        curvatures[g] = fit.curvature;
    }
    const Floats scale = fitBlockScale<OddLevels>(search, {ideals, curvatures, groups});

    Parabola whole;
    for (int g = 0; g < groups; ++g) {
        Ints* points = coded.codes + g * groupPoints;
        Parabola best = {.error = splat(infinity)};
        Floats bestStep = {};
        for (int trial = 0; trial < search.nearbySteps; ++trial) {
            const Floats step = nearbyStep<OddLevels>(search, ratio(ideals[g], scale), trial).value;
            const Parabola tried = finder.tryScale(folded.part(g, groupSize), scale * step, found);
            const Ints better = tried.error < best.error;
            best = {min(tried.error, best.error), better ? tried.slope : best.slope,
                    better ? tried.curvature : best.curvature};
            bestStep = better ? step : bestStep;
            for (int point = 0; point < groupPoints; ++point)
                points[point] = trial == 0 ? found[point] : better ? found[point] : points[point];
        }
        for (int point = 0; point < groupPoints; ++point) points[point] = finder.numberOf(points[point]);
        coded.steps[g] = OddLevels().nearest(bestStep).code;
        whole.add(best, bestStep);
    }
    coded.scale = finalScale(search, scale, whole);
}

}  // namespace
}  // namespace qs::encode
