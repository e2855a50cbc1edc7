#include "base/strings.h"
#include "support/family_models.h"
#include "support/quantizing.h"

using namespace qs;
using namespace qs::quantize;
using namespace qs::test;
using enum quant::Type;

namespace {

Plan planOf(const TinyModel& model, std::string_view recipe, const PlanOptions& options = {}) {
    Source source = {model.metadata, {}};
    for (const TinyTensor& tensor : model.tensors)
        source.tensors.push_back({tensor.name, tensor.shape, tensor.type});
    return makePlan(source, *findRecipe(recipe), options);
}

PlannedTensor& tensorOf(Plan& plan, const std::string& name) {
    return *std::ranges::find(plan.tensors, name + ".weight", &PlannedTensor::name);
}

bool has(Plan& plan, const std::string& name, quant::Type type, Reason reason) {
    return tensorOf(plan, name).type == type && tensorOf(plan, name).reason == reason;
}

QString noticesOf(const Plan& plan) {
    return QString::fromStdString(joinNames(plan.notices(), std::identity()));
}

}  // namespace

class PlanTest : public QObject {
    Q_OBJECT

    const TinyModel model_ = halfModel();

private slots:
    void recipesAreFoundByName() {
        QCOMPARE(findRecipe("iq3_xxs")->name, "IQ3_XXS");
        QCOMPARE(findRecipe("Q4_K")->name, "Q4_K_M");
        QCOMPARE(findRecipe("Q2_K")->name, "Q2_K");
        QVERIFY(!findRecipe("IQ3") && !findRecipe(""));
        QVERIFY(std::ranges::all_of(targetTypes(), encode::canEncode));
        QVERIFY(std::ranges::is_sorted(targetTypes(), std::greater(),
                                       [](quant::Type type) { return quant::info(type).bitsPerWeight(); }));
    }

    void eachTensorHasItsReason() {
        Plan plan = planOf(halfModel({.feedForward = 288}), "Q4_K_M", {.overrides = {{"0\\.attn_k", Q8_0}}});
        QVERIFY(has(plan, "blk.0.attn_norm", F32, Reason::Kept));
        QVERIFY(has(plan, "blk.0.attn_q", Q4_K, Reason::Recipe));
        QVERIFY(has(plan, "blk.1.attn_v", Q6_K, Reason::Mix));
        QVERIFY(has(plan, "blk.0.ffn_down", Q5_0, Reason::Fallback));
        QVERIFY(has(plan, "blk.1.ffn_down", Q8_0, Reason::Fallback));
        QVERIFY(has(plan, "blk.0.attn_k", Q8_0, Reason::Override));
        QVERIFY(has(plan, "blk.1.attn_k", Q4_K, Reason::Recipe));
        QVERIFY(noticesOf(plan).contains("fall back to Q5_0, Q8_0, as their rows of 288"));
        QVERIFY(planOf(model_, "Q4_K_M").notices().empty());
    }

    void theSizeFollowsPainting() {
        Plan plan = planOf(model_, "Q4_0");
        const uint64_t before = plan.fileBytes();
        tensorOf(plan, "blk.0.attn_q").setType(Q8_0);
        QCOMPARE(plan.fileBytes(), before + 256 * 256 / 2);
        QS_VERIFY_ERROR(tensorOf(plan, "blk.0.attn_norm").setType(Q8_0), "never quantized");
        QS_VERIFY_ERROR(tensorOf(plan, "blk.0.attn_q").setType(IQ1_S), "cannot be made IQ1_S");
    }

    void choicesFitTheRowsAndTheMatrix() {
        const TinyModel model = halfModel({.feedForward = 288});
        Plan plain = planOf(model, "Q8_0");
        Plan calibrated = planOf(model, "Q8_0", {importanceOf(model)});
        QCOMPARE(tensorOf(plain, "blk.0.attn_q").choices().back(), Q2_K);
        QCOMPARE(tensorOf(calibrated, "blk.0.attn_q").choices().back(), IQ2_XXS);
        QCOMPARE(tensorOf(calibrated, "blk.0.ffn_down").choices().back(), Q4_0);
        QCOMPARE(tensorOf(plain, "blk.0.attn_norm").choices(), std::vector{F32});
    }

    void aTensorMayKeepATypeThatWeCannotMake() {
        const auto file = gguf::File::open(familyFile("gpt-oss"));
        QVERIFY(noticesOf(test::planOf(*file, "Q8_0")).contains("restores nothing"));
        Plan plan = test::planOf(*file, "Q8_0", {.overrides = {{"_exps.weight", MXFP4}}});
        QVERIFY(has(plan, "blk.0.ffn_up_exps", MXFP4, Reason::Override));
        QCOMPARE(std::ranges::count(tensorOf(plan, "blk.0.ffn_up_exps").choices(), MXFP4), 1);
        QVERIFY(plan.notices().empty());
    }

    void overridesMustTakeEffect() {
        const auto planWith = [&](std::vector<Override> overrides) {
            return planOf(model_, "Q4_0", {.overrides = std::move(overrides)});
        };
        Plan plan = planWith({{"attn_q", Q6_K}, {"attn", Q5_K}});
        QVERIFY(has(plan, "blk.1.attn_q", Q6_K, Reason::Override));
        QVERIFY(has(plan, "blk.1.attn_k", Q5_K, Reason::Override));
        QVERIFY(has(plan, "blk.1.attn_norm", F32, Reason::Kept));
        QS_VERIFY_ERROR(planWith({{"attn", Q5_K}, {"attn_q", Q6_K}}), "Put it before them");
        QS_VERIFY_ERROR(planWith({{"ffn_dwon", Q6_K}}), "ffn_dwon matches no tensor");
        QS_VERIFY_ERROR(planWith({{"norm", Q6_K}}), "never quantized");
        QS_VERIFY_ERROR(planWith({{"blk.(", Q6_K}}), "is wrong");
        QS_VERIFY_ERROR(applyOverrides(plan, {{"attn_q", Q8_0}, {"nothing", Q8_0}}), "matches no tensor");
        QVERIFY(has(plan, "blk.1.attn_q", Q6_K, Reason::Override));
    }

    void theSmallestTypesNeedImportance() {
        const auto importance = importanceOf(model_);
        for (const Recipe& recipe : allRecipes()) {
            const bool needs = recipe.name.starts_with("IQ2") || recipe.name.starts_with("IQ3_X");
            QCOMPARE(!planOf(model_, recipe.name).problem().empty(), needs);
            QCOMPARE(planOf(model_, recipe.name, {importance}).problem(), "");
            QCOMPARE(planOf(model_, recipe.name, {.importanceToCome = true}).problem(), "");
        }
        QVERIFY(noticesOf(planOf(model_, "Q2_K")).contains("Below 4 bits"));
        importance->tensors.erase("blk.1.ffn_up.weight");
        QVERIFY(
            noticesOf(planOf(model_, "Q4_K_M", {importance})).contains("nothing for blk.1.ffn_up.weight"));
        QVERIFY(planOf(model_, "IQ2_M", {importance}).problem().contains("blk.1.ffn_up.weight"));
        QCOMPARE(
            planOf(model_, "IQ2_M", {.importance = importance, .overrides = {{"1.ffn_up", Q3_K}}}).problem(),
            "");
    }

    void aMatrixOfAnotherModelIsRefused() {
        QS_VERIFY_ERROR(
            planOf(model_, "Q4_0", {importanceOf(halfModel({.feedForward = 256})), "/a/other.gguf"}),
            "other.gguf");
        QS_VERIFY_ERROR(planOf(model_, "Q4_0", {importanceOf(halfModel({.feedForward = 256}))}),
                        "blk.0.ffn_down");
        QS_VERIFY_ERROR(planOf(model_, "Q4_0", {importanceOf(halfModel({.layers = 3}))}), "blk.2.");
        QS_VERIFY_ERROR(planOf(model_, "Q4_0", {std::make_shared<Importance>()}), "not of this model");
    }

    void aMatrixOfARelativeIsPointedOut() {
        TinyModel model = model_;
        model.metadata.set("general.name", gguf::Value::scalar(std::string("Tuned")));
        const auto importance = importanceOf(model);
        importance->model = "Tuned";
        QVERIFY(planOf(model, "Q4_0", {importance}).notices().empty());
        importance->model = "Base";
        QVERIFY(noticesOf(planOf(model, "Q4_0", {importance})).contains("another name: Base"));
    }

    void keysTellHowItWasMadeAndNoFolders() {
        TinyModel model = model_;
        model.metadata.set("split.count", gguf::Value::scalar<uint16_t>(0));
        model.metadata.set("general.alignment", gguf::Value::scalar<uint32_t>(24));
        const gguf::Metadata keys =
            planOf(model, "IQ3_M", {importanceOf(model), "/home/someone/m.gguf"}).metadata;
        QCOMPARE(keys.integer("general.file_type"), 27);
        QCOMPARE(keys.integer("general.quantization_version"), 2);
        QCOMPARE(keys.label("quantize.imatrix.file"), "m.gguf");
        QCOMPARE(keys.label("quantize.imatrix.dataset"), "notes.txt");
        QCOMPARE(keys.integer("quantize.imatrix.entries_count"), 14);
        QCOMPARE(keys.integer("quantize.imatrix.chunks_count"), 7);
        QVERIFY(!keys.find("split.count") && !keys.find("general.alignment"));
        model.metadata = keys;
        QVERIFY(!planOf(model, "Q4_0").metadata.find("quantize.imatrix.file"));
    }

    void resultsAreNamedAfterTheirSource() {
        QCOMPARE(pathFor("a/model-F16.gguf", "Q4_K_M"), "a/model-Q4_K_M.gguf");
        QCOMPARE(pathFor("Model-0.5B.bf16-00002-of-00003.gguf", "Q8_0"), "Model-0.5B-Q8_0.gguf");
        QCOMPARE(pathFor("Qwen2.5-0.5B", "Q8_0"), "Qwen2.5-0.5B-Q8_0.gguf");
    }
};

QTEST_GUILESS_MAIN(PlanTest)
#include "plan_test.moc"
