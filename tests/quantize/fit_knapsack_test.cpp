#include "quantize/fit_knapsack.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>

#include "support/support.h"

using namespace qs::quantize;

namespace {

/// Each step up in size loses about a quarter as much, as a bit more does, but some offers are poor.
std::vector<Offers> randomOffers(int lists, uint64_t unit, std::mt19937& random) {
    std::vector<Offers> offers(lists);
    for (Offers& list : offers) {
        const uint64_t size = unit * (1 + random() % 8) + random() % unit;
        const auto sensitivity = static_cast<double>(1 + random() % 100);
        for (int count = 1 + static_cast<int>(random() % 5); count > 0; --count) {
            const uint64_t bits = 2 + random() % 7;
            list.push_back(
                {size * bits, sensitivity * static_cast<double>(4 + random() % 8) / std::pow(4, bits)});
        }
    }
    return offers;
}

double leastLoss(std::span<const Offers> offers, uint64_t budget) {
    if (offers.empty()) return 0;
    double least = INFINITY;
    for (const Offer& offer : offers.front()) {
        if (offer.bytes <= budget)
            least = std::min(least, offer.loss + leastLoss(offers.subspan(1), budget - offer.bytes));
    }
    return least;
}

Offer totalOf(const std::vector<Offers>& offers, uint64_t budget) {
    Offer total;
    const std::vector<size_t> chosen = chooseOffers(offers, budget);
    for (const auto& [list, index] : std::views::zip(offers, chosen))
        total = {total.bytes + list.at(index).bytes, total.loss + list.at(index).loss};
    return total;
}

/// From the smallest total to a little past the largest.
uint64_t randomBudget(const std::vector<Offers>& offers, std::mt19937& random) {
    uint64_t least = 0;
    uint64_t most = 0;
    for (const Offers& list : offers) {
        least += std::ranges::min(list, {}, &Offer::bytes).bytes;
        most += std::ranges::max(list, {}, &Offer::bytes).bytes;
    }
    return least + (most - least) * (random() % 110) / 100;
}

}  // namespace

class FitKnapsackTest : public QObject {
    Q_OBJECT

private slots:
    void equalsBruteForceWhereEachByteIsToldApart() {
        std::mt19937 random(1);
        for (int round = 0; round < 300; ++round) {
            const std::vector<Offers> offers = randomOffers(7, 4, random);
            const uint64_t budget = randomBudget(offers, random);
            const Offer total = totalOf(offers, budget);
            QVERIFY(total.bytes <= budget);
            QCOMPARE(total.loss, leastLoss(offers, budget));
        }
    }

    void comesWithinItsResolutionOfBruteForceForGigabytes() {
        std::mt19937 random(2);
        for (int round = 0; round < 300; ++round) {
            const std::vector<Offers> offers = randomOffers(7, 100'000'007, random);
            const uint64_t budget = randomBudget(offers, random);
            const Offer total = totalOf(offers, budget);
            QVERIFY(total.bytes <= budget);
            QVERIFY(total.loss <= leastLoss(offers, budget - budget / 2048) * (1 + 1e-12));
        }
    }

    void takesOneLargeStepOverManyThatPayBetter() {
        // By loss per byte the small step comes first, and then the large one no longer fits.
        const std::vector<Offers> offers = {{{0, 3}, {1, 0}}, {{0, 100}, {100, 0}}};
        QCOMPARE(chooseOffers(offers, 100), (std::vector<size_t>{0, 1}));
    }

    void spendsNothingThatGainsNothing() {
        QCOMPARE(chooseOffers({{{8, 0}, {4, 0}, {2, 1}}}, UINT64_MAX), std::vector<size_t>{1});
    }

    void needsRoomForTheSmallest() {
        const std::vector<Offers> offers = {{{5, 1}, {9, 0}}, {{6, 1}}};
        QCOMPARE(chooseOffers(offers, 11), (std::vector<size_t>{0, 0}));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, chooseOffers(offers, 10));
    }
};

QTEST_GUILESS_MAIN(FitKnapsackTest)
#include "fit_knapsack_test.moc"
