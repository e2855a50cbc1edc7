#include "compare/quality.h"

#include <numeric>

#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/system.h"
#include "runtime/context.h"
#include "support/gpu.h"
#include "support/variants.h"
#include "text/tokenizer.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;
using quant::Type;
using Row = std::vector<double>;

namespace {

constexpr int chunk = 64;

/// For each token but the last, from the whole model.
std::vector<Row> logProbabilities(const Variant& variant, std::span<const int32_t> tokens) {
    runtime::Context context(std::make_shared<const runtime::Model>(variant.file),
                             {.length = chunk, .outputs = chunk, .cache = variant.cache, .gpuLayers = 0});
    std::vector<Row> rows;
    for (auto logits = context.feed(tokens.first(chunk - 1), 0, runtime::Context::Outputs::All);
         !logits.empty(); logits = logits.subspan(TinyModel::vocabulary)) {
        Row& row = rows.emplace_back(logits.begin(), logits.begin() + TinyModel::vocabulary);
        double total = 0;
        for (const double logit : row) total += std::exp(logit);
        for (double& logit : row) logit -= std::log(total);
    }
    return rows;
}

Quality qualityAt(const Comparison& comparison, size_t index) {
    return present(comparison.variants.at(index).quality);
}

}  // namespace

class QualityTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    const TinyModel model_{{.type = Type::F16}};
    const QualitySettings settings_ = {
        .chunkTokens = chunk, .chunks = 6, .context = {.gpuLayers = 0}, .measuresSpeed = false};
    const SampleText text_ = textOf(1000);
    Variant f16_;
    Variant q8_;
    Variant q4_;

    static std::filesystem::path keptFolder() { return cacheHome() / "quantscope" / "quality"; }

    Comparison measure(const Variants& variants) const { return measureQuality(variants, text_, settings_); }

private slots:
    void initTestCase() {
        f16_ = variantOf(model_, scratch_ / "f16.gguf");
        q8_ = variantOf(quantized(model_, Type::Q8_0), scratch_ / "q8.gguf");
        q4_ = variantOf(quantized(model_, Type::Q4_0), scratch_ / "q4.gguf");
    }

    void init() { std::filesystem::remove_all(keptFolder()); }

    void figuresFollowTheirDefinitions() {
        const Variant variant = {q4_.file, {graph::CacheType::Q8_0, graph::CacheType::Q4_0}};
        std::vector<int32_t> tokens = text::Tokenizer(model_.metadata).encodePrompt({text_.content});
        Row divergences;
        double surprise = 0;
        double sameTop = 0;
        for (int first = 0; first < 6 * chunk; first += chunk) {
            tokens[first] = tokens[0];
            const auto p = logProbabilities(f16_, std::span(tokens).subspan(first));
            const auto q = logProbabilities(variant, std::span(tokens).subspan(first));
            for (int at = chunk / 2; at < chunk - 1; ++at) {
                divergences.push_back(
                    std::inner_product(p[at].begin(), p[at].end(), q[at].begin(), 0.0, std::plus(),
                                       [](double a, double b) { return std::exp(a) * (a - b); }));
                surprise -= q[at][tokens[first + at + 1]];
                sameTop += std::ranges::max_element(p[at]) - p[at].begin() ==
                           std::ranges::max_element(q[at]) - q[at].begin();
            }
        }
        constexpr double count = 186;
        const double mean = std::accumulate(divergences.begin(), divergences.end(), 0.0) / count;
        const double squares =
            std::inner_product(divergences.begin(), divergences.end(), divergences.begin(), 0.0);
        std::ranges::sort(divergences);

        const Comparison comparison = measure({f16_, variant});
        const Quality quality = qualityAt(comparison, 1);
        QCOMPARE(comparison.scoredTokens, 186);
        QVERIFY(isNear(quality.perplexity.mean, std::exp(surprise / count), 1e-5));
        QVERIFY(isNear(quality.divergence.mean, mean, 1e-4));
        QVERIFY(
            isNear(quality.divergence.error, std::sqrt((squares / count - mean * mean) / (count - 1)), 1e-4));
        QVERIFY(isNear(quality.medianDivergence, (divergences[92] + divergences[93]) / 2, 1e-4));
        QVERIFY(isNear(quality.p99Divergence, std::lerp(divergences[183], divergences[184], 0.15), 1e-4));
        QCOMPARE(quality.sameTop, sameTop / count);
        QVERIFY(sameTop < count);
    }

    void aFileAgainstItselfGivesZeroAndItsCacheDoesNot() {
        const Variant coarse = {q4_.file, {graph::CacheType::Q4_0, graph::CacheType::Q4_0}};
        const Comparison comparison = measure({q4_, {gguf::File::open(q4_.file->path())}, coarse});
        QVERIFY(qualityAt(comparison, 1).maxDivergence == 0 && qualityAt(comparison, 1).sameTop == 1);
        QCOMPARE(qualityAt(comparison, 1).perplexity.mean, qualityAt(comparison, 0).perplexity.mean);
        QVERIFY(present(comparison.variants[1].versus[0]).withinError());
        QVERIFY(!present(comparison.variants[2].versus[1]).withinError());
    }

    void figuresComeEarlyAndTighten() {
        QualitySettings timed = settings_;
        timed.measuresSpeed = true;
        std::vector<Comparison> updates;
        const Comparison last = measureQuality({f16_, q4_}, text_, timed,
                                               [&](const Comparison& early) { updates.push_back(early); });
        QVERIFY(updates.front().chunksDone == 1 && !updates.front().finished() && last.finished());
        QVERIFY(qualityAt(updates.front(), 1).divergence.error > qualityAt(last, 1).divergence.error);
        QVERIFY(present(last.variants[1].speed).tokensPerSecond > 0);
        QCOMPARE(present(keptQuality({f16_, q4_}, text_, timed).variants[1].speed).tokensPerSecond,
                 present(last.variants[1].speed).tokensPerSecond);
    }

    void aStoppedRunIsKeptAndGoesOnToTheSameEnd() {
        std::stop_source stop;
        const auto stopAtTwo = [&](const Comparison& early) {
            if (early.chunksDone == 2) stop.request_stop();
        };
        const Comparison stopped =
            measureQuality({f16_, q4_}, text_, settings_, stopAtTwo, {{}, stop.get_token()});
        QCOMPARE(stopped.chunksDone, 2);
        const Comparison kept = keptQuality({f16_, q8_, q4_}, text_, settings_);
        QCOMPARE(qualityAt(kept, 2).divergence.mean, qualityAt(stopped, 1).divergence.mean);
        QVERIFY(!kept.variants[1].quality);

        const Comparison resumed = measure({f16_, q8_, q4_});
        QualitySettings anew = settings_;
        anew.usesKept = false;
        anew.context.threads = 1;
        const Comparison whole = measureQuality({f16_, q8_, q4_}, text_, anew);
        for (const size_t index : {1, 2})
            QVERIFY(qualityAt(resumed, index).divergence.mean == qualityAt(whole, index).divergence.mean);

        int steps = 0;
        QVERIFY(measureQuality({f16_, q4_}, text_, settings_, {}, {[&](auto&&...) { ++steps; }}).finished());
        QCOMPARE(steps, 0);
    }

    void keptResultsServeOnlyWhatTheyWereMeasuredOn() {
        const Variant own = variantOf(quantized(model_, Type::Q4_0), scratch_ / "own.gguf");
        QVERIFY(measure({f16_, own}).finished());
        const auto isKept = [&](const Variants& variants, const SampleText& text) {
            return keptQuality(variants, text, settings_).variants[1].quality.has_value();
        };
        QVERIFY(isKept({f16_, own}, text_));
        QVERIFY(!keptQuality({f16_, own, q8_}, text_, settings_).finished());
        QVERIFY(!isKept({f16_, own}, textOf(999)));
        QVERIFY(!isKept({q8_, own}, text_));
        QVERIFY(!isKept({f16_, {own.file, {graph::CacheType::Q8_0}}}, text_));
        QVERIFY(!isKept({f16_, {own.file->mixedWith(*f16_.file, {"output.weight"})}}, text_));
        QVERIFY(!isKept({f16_, variantOf(model_, own.file->path())}, text_));
        for (const auto& entry : std::filesystem::directory_iterator(keptFolder())) {
            // A digest, and three numbers for each token.
            QCOMPARE(entry.file_size(), 64 + 186 * 12);
            writeFile(entry.path(), readFile(entry.path()) + "damage");
        }
        QVERIFY(!isKept({f16_, own}, text_));
    }

    void oneBadVariantDoesNotEndTheOthers() {
        const Variant ruined =
            variantOf(withScaled(model_, "blk.0.ffn_up.weight", NAN), scratch_ / "ruined.gguf");
        const Comparison comparison =
            measure({f16_, ruined, variantOf(TinyModel({.extraTokens = 16}), scratch_ / "wider.gguf"),
                     variantOf(TinyModel({.layers = 1, .width = 128}), scratch_ / "small.gguf"), q4_});
        QVERIFY(comparison.finished());
        QVERIFY(!comparison.variants[1].quality &&
                comparison.variants[1].problem.find("NaN") != std::string::npos);
        QVERIFY(!comparison.variants[2].quality &&
                comparison.variants[2].problem.find("vocabulary") != std::string::npos);
        QVERIFY(qualityAt(comparison, 3).divergence.mean > 10 * qualityAt(comparison, 4).divergence.mean);
        QS_VERIFY_ERROR(measure({ruined, q4_}), "NaN");
    }

    void aShortTextIsOneChunkOrIsRefused() {
        const Comparison comparison = measureQuality({f16_, q4_}, textOf(40), settings_);
        QVERIFY(comparison.finished() && comparison.chunks == 1 && comparison.chunkTokens < chunk);
        QS_VERIFY_ERROR(measureQuality({f16_, q4_}, textOf(5), settings_), "at least 16");
        QS_VERIFY_ERROR(measureQuality({f16_, q4_}, text_, {.chunkTokens = 0}), "A chunk has 16 to");
    }

    void batchesAndTheGpuGiveTheSameFigures() {
        const double expected = qualityAt(measure({f16_, q4_}), 1).divergence.mean;
        const int device = testDevice().index;
        for (const runtime::ContextOptions& options : {runtime::ContextOptions{.batch = 20, .gpuLayers = 0},
                                                       {.gpuLayers = 2, .device = device},
                                                       {.gpuLayers = 3, .device = device}}) {
            QualitySettings settings = settings_;
            settings.context = options;
            QVERIFY(isNear(qualityAt(measureQuality({f16_, q4_}, text_, settings), 1).divergence.mean,
                           expected, 0.02));
        }
    }

    void aWindowsTextIsTheSameOrNamesItsEncoding() {
        QCOMPARE(readSampleText(scratch_.write("a.txt", "\xEF\xBB\xBFGrüße\r\nline\r\n")).content,
                 "Grüße\nline\n");
        QS_VERIFY_ERROR(readSampleText(scratch_.write("b.txt", std::string("\xFF\xFEH\0i\0", 6))), "UTF-16");
        QS_VERIFY_ERROR(readSampleText(scratch_.write("c.txt", std::string("H\0i\0", 4))), "UTF-16");
        QS_VERIFY_ERROR(readSampleText(scratch_.write("d.txt", "caf\xE9 noir")), "byte 3");
        QCOMPARE(bundledText().content, readSampleText(testFile("../resources/sample-text.txt")).content);
    }
};

QTEST_GUILESS_MAIN(QualityTest)
#include "quality_test.moc"
