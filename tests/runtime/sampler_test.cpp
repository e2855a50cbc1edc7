#include "runtime/sampler.h"

#include <cmath>
#include <set>

#include "runtime/stop_strings.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using runtime::Sampler;
using runtime::Sampling;
using Floats = std::vector<float>;

namespace {

const Sampling unfiltered = {.temperature = 1, .topK = 0, .topP = 1, .minP = 0, .seed = 1};

text::Token pick(const Sampling& settings, Floats logits, const std::vector<text::Token>& history = {}) {
    return Sampler(settings).pick(logits, history);
}

/// Whether tokens of probability 0.1, 0.4, 0.2 and 0.3 are drawn in these proportions.
bool drawsIn(const Sampling& settings, const Floats& proportions) {
    constexpr int draws = 20'000;
    Sampler sampler(settings);
    Floats logits = {std::log(0.1F), std::log(0.4F), std::log(0.2F), std::log(0.3F)};
    std::vector<int> counts(4);
    for (int draw = 0; draw < draws; ++draw) ++counts[sampler.pick(logits, {})];
    const float total = std::accumulate(proportions.begin(), proportions.end(), 0.0F);
    return std::equal(counts.begin(), counts.end(), proportions.begin(), [&](int count, float share) {
        return share == 0 ? count == 0 : std::abs(1.0 * count / draws - share / total) < 0.015;
    });
}

template <class T>
Sampling with(T Sampling::* field, std::type_identity_t<T> value, Sampling settings = unfiltered) {
    settings.*field = value;
    return settings;
}

}  // namespace

class SamplerTest : public QObject {
    Q_OBJECT

private slots:
    void drawsFromTheFilteredDistribution() {
        QVERIFY(drawsIn(unfiltered, {1, 4, 2, 3}));
        QVERIFY(drawsIn(with(&Sampling::temperature, 0.5F), {1, 16, 4, 9}));
        QVERIFY(drawsIn(with(&Sampling::temperature, 0), {0, 1, 0, 0}));
        QVERIFY(drawsIn(with(&Sampling::topK, 2), {0, 4, 0, 3}));
        QVERIFY(drawsIn(with(&Sampling::topK, 99), {1, 4, 2, 3}));
        QVERIFY(drawsIn(with(&Sampling::topP, 0.75F), {0, 4, 2, 3}));
        QVERIFY(drawsIn(with(&Sampling::topP, 0), {0, 1, 0, 0}));
        QVERIFY(drawsIn(with(&Sampling::minP, 0.6F), {0, 4, 0, 3}));
        QVERIFY(drawsIn(with(&Sampling::topP, 0.75F, with(&Sampling::topK, 3)), {0, 4, 0, 3}));
    }

    void findsTheLikeliestInALargeVocabulary() {
        std::mt19937 random(1);
        Floats logits = test::randomFloats(50'001, random);
        logits.back() = 1.5F;
        Floats sorted = logits;
        std::sort(sorted.rbegin(), sorted.rend());
        QCOMPARE(pick(with(&Sampling::temperature, 0), logits), 50'000);
        Sampler sampler(with(&Sampling::topK, 5));
        std::set<float> drawn;
        for (int draw = 0; draw < 200; ++draw) drawn.insert(logits[sampler.pick(logits, {})]);
        QCOMPARE(drawn, std::set(sorted.begin(), sorted.begin() + 5));
    }

    void topPReachesIntoALongFlatTail() {
        // The first token holds half of the probability.
        Floats logits(1001, 0);
        logits[0] = std::log(1000.0F);
        for (const auto& [topP, lowest, highest] :
             {std::tuple(0.49F, 0, 0), {0.6F, 190, 201}, {0.999F, 980, 999}}) {
            Sampler sampler(with(&Sampling::topP, topP));
            text::Token last = 0;
            for (int draw = 0; draw < 2000; ++draw) last = std::max(last, sampler.pick(logits, {}));
            QVERIFY2(last >= lowest && last <= highest, qPrintable(QString::number(last)));
        }
        QCOMPARE(pick(with(&Sampling::topP, 0), Floats(1001, 3)), 0);
    }

    void penalisesRecentTokens() {
        const Sampling greedy = with(&Sampling::temperature, 0);
        QCOMPARE(pick(with(&Sampling::repeatPenalty, 2, greedy), {3, 2}, {0}), 1);
        QCOMPARE(pick(with(&Sampling::repeatPenalty, 2, greedy), {-2, -3}, {0}), 1);
        QCOMPARE(pick(with(&Sampling::presencePenalty, 0.6F, greedy), {3, 2}, {0, 0}), 0);
        const Sampling frequency = with(&Sampling::frequencyPenalty, 0.6F, greedy);
        QCOMPARE(pick(frequency, {3, 2}, {0, 0}), 1);
        QCOMPARE(pick(with(&Sampling::penaltyWindow, 1, frequency), {3, 2}, {0, 0}), 0);
    }

    void refusesNonsense() {
        Floats logits(100, 1);
        logits[70] = NAN;
        QS_VERIFY_ERROR(pick({}, logits), "NaN");
        QS_VERIFY_ERROR(pick(with(&Sampling::temperature, 0), logits), "NaN");
        QS_VERIFY_ERROR(pick({}, {1, INFINITY}), "infinite");
        QS_VERIFY_ERROR(pick(with(&Sampling::topP, 2), {1}), "top-p is 2");
        QS_VERIFY_ERROR(pick(with(&Sampling::temperature, NAN), {1}), "temperature");
    }

    void takesSensibleRecommendationsFromTheFile() {
        gguf::Metadata metadata;
        metadata.set("general.sampling.temp", gguf::Value::scalar(0.25F));
        metadata.set("general.sampling.top_p", gguf::Value::scalar(7.0F));
        QCOMPARE(runtime::defaultSampling(metadata).temperature, 0.25F);
        QCOMPARE(runtime::defaultSampling(metadata).topP, Sampling().topP);
    }

    void stopStringsNeverLeak() {
        runtime::StopStrings stops({"END", "", "\n\n"});
        QCOMPARE(stops.push("an E"), "an ");
        QCOMPARE(stops.push("Nd\n"), "ENd");
        QCOMPARE(stops.push("EN"), "\n");
        QVERIFY(!stops.found());
        QCOMPARE(stops.push("D and more"), "");
        QVERIFY(stops.found());
        QCOMPARE(stops.flush(), "");

        runtime::StopStrings unfinished({"END"});
        QCOMPARE(unfinished.push("EN"), "");
        QCOMPARE(unfinished.flush(), "EN");
    }
};

QTEST_GUILESS_MAIN(SamplerTest)
#include "sampler_test.moc"
