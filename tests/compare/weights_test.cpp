#include "compare/weights.h"

#include <numeric>

#include "support/raw_gguf.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;
using Counts = std::vector<uint64_t>;

class WeightsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::shared_ptr<const gguf::File> a_;
    std::shared_ptr<const gguf::File> b_;

private slots:
    void initTestCase() {
        RawGguf a;
        RawGguf b;
        a.floats("plain", {1, 2, 2, 4})
            .floats("holed", {1, NAN, 3, 5})
            .floats("zero", {0, 0})
            .floats("ruined", {1});
        b.floats("ruined", {NAN})
            .floats("zero", {0, 3})
            .floats("holed", {2, 2, INFINITY, 5})
            .floats("plain", {1, 2, 4, 3});
        a.floats("shaped", {1, 2}).floats("only a", {1}).floats("foreign", {1});
        b.floats("shaped", {1, 2, 3}).floats("only b", {1}).tensor("foreign", {1}, 999, "data");
        a_ = gguf::File::open(scratch_.write("a.gguf", a.bytes()));
        b_ = gguf::File::open(scratch_.write("b.gguf", b.bytes()));
    }

    void errorsAreOverTheFinitePlaces() {
        const WeightDiff diff = diffWeights(*a_, *b_);
        const WeightError plain = present(diff.tensors[0].error);
        QCOMPARE(plain.rmse, std::sqrt(5.0 / 4));
        QCOMPARE(plain.relative, std::sqrt(5.0 / 25));
        QCOMPARE(plain.maxError, 2);
        QCOMPARE(plain.cosine, 25 / std::sqrt(25.0 * 30));
        const WeightError holed = present(diff.tensors[1].error);
        QCOMPARE(holed.nonFinite, 2);
        QCOMPARE(holed.rmse, std::sqrt(0.5));
        QVERIFY(std::isinf(present(diff.tensors[2].error).relative));
        QCOMPARE(present(diff.tensors[2].error).cosine, 0);
        QCOMPARE(present(diff.total).rmse, std::sqrt(15.0 / 8));
    }

    void whatCannotBeComparedSaysWhy() {
        const WeightDiff diff = diffWeights(*a_, *b_);
        const std::array reasons = {"NaN or Inf", "2 in the reference and 3 in", "variant lacks", "999",
                                    "reference lacks"};
        QCOMPARE(diff.tensors.size(), 3 + reasons.size());
        for (size_t index = 0; index < reasons.size(); ++index) {
            const TensorDiff& tensor = diff.tensors[3 + index];
            QVERIFY2(!tensor.error && tensor.whyNot.find(reasons[index]) != std::string::npos,
                     tensor.whyNot.c_str());
        }
        QS_VERIFY_ERROR(diffHistograms(*a_, *b_, "shaped"), "2 in the reference");
        QS_VERIFY_ERROR(diffHistograms(*a_, *b_, "plain", 0), "bins");
    }

    void histogramsShareARangeAndCentreTheDifference() {
        const DiffHistograms all = diffHistograms(*a_, *b_, "plain", 3);
        QCOMPARE(all.variant.range, (analysis::Range{1, 4}));
        QCOMPARE(all.reference.counts, (Counts{1, 2, 1}));
        QCOMPARE(all.variant.counts, (Counts{1, 1, 2}));
        QCOMPARE(all.difference.range, (analysis::Range{-2, 2}));
        QCOMPARE(all.difference.counts, (Counts{1, 2, 1}));
        QCOMPARE(diffHistograms(*a_, *b_, "holed").difference.outside, 2);
        QCOMPARE(diffHistograms(*a_, *a_, "plain", 3).difference.counts, (Counts{0, 4, 0}));
    }

    void aTensorOfManyPiecesAgreesWithPlainSums() {
        const TinyModel model({.type = quant::Type::F32, .layers = 1, .extraTokens = 3001});
        const auto a = variantOf(model, scratch_ / "f32.gguf").file;
        const auto b = variantOf(quantized(model, quant::Type::Q4_0), scratch_ / "q4.gguf").file;
        std::vector<float> x(a->tensors()[0].elements());
        std::vector<float> y(x.size());
        a->decode(a->tensors()[0], 0, x);
        b->decode(b->tensors()[0], 0, y);
        QVERIFY(isNear(present(diffWeights(*a, *b).tensors[0].error).relative, relativeError(y, x), 1e-6));
        const Counts counts = diffHistograms(*a, *b, "token_embd.weight").difference.counts;
        QCOMPARE(std::accumulate(counts.begin(), counts.end(), uint64_t{0}), x.size());

        const WeightError same = present(diffWeights(*b, *b).total);
        QCOMPARE(std::tuple(same.rmse, same.maxError, same.cosine), std::tuple(0.0, 0.0, 1.0));
        std::stop_source stop;
        stop.request_stop();
        QS_VERIFY_ERROR(diffWeights(*a, *b, {{}, stop.get_token()}), "Cancelled");
    }
};

QTEST_GUILESS_MAIN(WeightsTest)
#include "weights_test.moc"
