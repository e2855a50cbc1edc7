#include "compare/recommend.h"

#include "compare/figures.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;

namespace {

struct Entrant {
    std::string label;
    uint64_t bytes;
    double divergence;
    double speed;
    bool fits = true;
};

/// Every difference has a standard error of 0.002.
std::optional<Recommendation> among(const std::vector<Entrant>& entrants, int chunksDone = 4) {
    std::vector<Facts> facts(entrants.size());
    Comparison comparison;
    comparison.chunks = 4;
    comparison.chunksDone = chunksDone;
    for (size_t index = 0; index < entrants.size(); ++index) {
        const Entrant& own = entrants[index];
        facts[index].label = own.label;
        facts[index].bytes = own.bytes;
        facts[index].budget.emplace(runtime::Budget()).fit =
            own.fits ? runtime::Fit::Fits : runtime::Fit::Slow;
        Measured& measured = comparison.variants.emplace_back();
        measured.quality = Quality{.perplexity = {}, .divergence = {own.divergence, own.divergence / 20}};
        if (own.speed > 0) measured.speed = RunSpeed{own.speed};
        for (const Entrant& other : entrants)
            measured.versus.emplace_back(Estimate{own.divergence - other.divergence, 0.002});
    }
    return recommend(facts, comparison);
}

std::string sentence(const std::vector<Entrant>& entrants) {
    return present(among(entrants)).sentence;
}

}  // namespace

class RecommendTest : public QObject {
    Q_OBJECT

private slots:
    void picksTheClosestThatIsFastEnough() {
        QCOMPARE(sentence({{"F16", 16, 0, 5}, {"Q8", 8, 0.005, 9}, {"Q4", 4, 0.03, 18}, {"Q3", 3, 0.1, 31}}),
                 "Q4 is the closest to F16 of those that run at 15 tok/s or more here.");
        QVERIFY(sentence({{"F16", 16, 0, 0, false}, {"Q5", 5, 0.02, 0, false}, {"Q4", 4, 0.03, 0}})
                    .starts_with("Q4 is the closest to F16 of those that fit"));
    }

    void prefersTheSmallestOnceTheLossIsSlight() {
        QVERIFY(
            sentence({{"F16", 16, 0, 20}, {"Q8", 8, 0.001, 40}, {"Q6", 6, 0.006, 50}, {"Q4", 4, 0.03, 70}})
                .starts_with("Q6 is the smallest that is hard to tell from F16"));
        QVERIFY(sentence({{"Q8", 8, 0, 40}, {"Q3", 3, 0.1, 70}}).starts_with("Q8 itself"));
    }

    void saysWhenADifferenceIsWithinTheError() {
        const Recommendation best =
            present(among({{"F16", 16, 0, 5}, {"A", 5, 0.030, 20}, {"B", 4, 0.033, 20}}, 1));
        QCOMPARE(best.variant, 2);
        QCOMPARE(best.notes,
                 (std::vector<std::string>{"The difference between A and B is within the error.",
                                           "These are early figures, from 1 of 4 chunks of the text."}));
    }

    void stillAdvisesWhereAllAreSlowOrTooLarge() {
        QVERIFY(sentence({{"F16", 16, 0, 1}, {"Q4", 4, 0.03, 4}, {"Q3", 3, 0.1, 5}}).starts_with("Q4 "));
        QVERIFY(sentence({{"F16", 16, 0, 1, false}, {"Q4", 4, 0.03, 2, false}})
                    .starts_with("Q4 is the smallest, and none fits"));
        QVERIFY(!among({{"F16", 16, 0, 1}}));
    }

    void pairingSeesThroughWhatTokensShareButNotThroughRuns() {
        std::mt19937 random(3);
        Scores a(256);
        Scores steady(256);
        Scores inRuns(256);
        for (size_t at = 0; at < a.size(); ++at) {
            a[at].loss = 2 + randomUnit(random);
            steady[at].loss = a[at].loss + 0.01F;
            inRuns[at].loss = a[at].loss + (at / 16 % 2 == 0 ? 1.3F : -0.7F);
        }
        QVERIFY(meanLoss(a).error > 0.01);
        QVERIFY(isNear(pairedLoss(steady, a).mean, 0.01, 1e-3) && !pairedLoss(steady, a).withinError());
        QVERIFY(isNear(pairedLoss(inRuns, a).error, 1 / std::sqrt(15), 1e-4) &&
                pairedLoss(inRuns, a).withinError());
    }
};

QTEST_GUILESS_MAIN(RecommendTest)
#include "recommend_test.moc"
