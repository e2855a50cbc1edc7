#pragma once

// The nearest point of a codebook to each run of weights.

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
    explicit PointFinder(const LatticeIndex& index) : index_(index) {
        for (int level = 0; level < levelCount; ++level)
            levels_[level] = splat(index.magnitudes[0][level] * index.unit);
    }

    /// Rounds each group of a block at its own scale, and gives each point's four digits.
    [[gnu::noinline]] void tryScales(const Group& block, int groupSize, const Floats* scales,
                                     Parabola* parabolas, Ints* found) {
        for (int first = 0; first < block.size / pointSize; first += together) {
            for (int point = 0; point < together; ++point) {
                priceQuarters(block.part(first + point, pointSize),
                              scales[(first + point) * pointSize / groupSize], point);
            }
            priceBeginnings();
            findCheapest(found + first);
        }
        for (int g = 0; g < block.size / groupSize; ++g)
            parabolas[g] = parabolaOf(block.part(g, groupSize), scales[g], found + g * groupSize / pointSize);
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
    /// Points that are found together, to share the walk through the codebook.
    static constexpr int together = 4;
    static constexpr int quarterSize = pointSize / 4;
    static constexpr int levelCount = quarterSize == 2 ? 3 : 8;
    static constexpr int digitCount = quarterSize == 2 ? 9 : 8;

    QS_INLINE Parabola parabolaOf(const Group& group, Floats scale, const Ints* found) const {
        Parabola parabola;
        for (int point = 0; point < group.size / pointSize; ++point) {
            unroll<pointSize>([&](int place) QS_LAMBDA {
                const int i = point * pointSize + place;
                const Ints digit = found[point] >> (place / quarterSize * digitBits) & ((1 << digitBits) - 1);
                const Floats level =
                    toFloats(lookup(index_.magnitudes[place % quarterSize], digit)) * index_.unit;
                parabola.add(group.costs[i], fma(-scale, level, group.values[i]), level);
            });
        }
        return parabola;
    }

    /// Less the cost that no level avoids, which could drown the differences between points.
    QS_INLINE void priceLevels(Floats value, Floats cost, Floats scale, Floats (&prices)[levelCount]) const {
        Floats least = splat(infinity);
        unroll<levelCount>([&](int level) QS_LAMBDA {
            const Floats residual = fma(-scale, levels_[level], value);
            prices[level] = residual * residual;
            least = min(least, prices[level]);
        });
        // The constant keeps a tagged zero from being denormal.
        unroll<levelCount>(
            [&](int level) QS_LAMBDA { prices[level] = fma(prices[level] - least, cost, splat(1e-30F)); });
    }

    QS_INLINE void priceQuarters(const Group& group, Floats scale, int point) {
        for (int quarter = 0; quarter < 4; ++quarter) {
            Floats prices[quarterSize][levelCount];
            unroll<quarterSize>([&](int place) QS_LAMBDA {
                const int i = quarter * quarterSize + place;
                priceLevels(group.values[i], group.costs[i], scale, prices[place]);
            });
            unroll<digitCount>([&](int digit) QS_LAMBDA {
                Floats price = prices[0][digit % levelCount];
                if constexpr (quarterSize == 2) price += prices[1][digit / levelCount];
                quarters_[quarter][digit][point] = price;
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
    Floats levels_[levelCount];
    Floats quarters_[4][digitCount][together];
    Floats beginnings_[digitCount * LatticeIndex::mostDigits][together];
};

}  // namespace
}  // namespace qs::encode
