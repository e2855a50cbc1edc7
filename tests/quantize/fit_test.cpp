#include "quantize/fit.h"

#include <set>

#include "compare/figures.h"
#include "quantize/fit_base.h"
#include "quantize/write.h"
#include "runtime/budget.h"
#include "support/family_models.h"
#include "support/gpu.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::quantize;
using namespace qs::test;
using quant::Type;

namespace {

using File = std::shared_ptr<const gguf::File>;

constexpr const char* loud = "blk.1.ffn_down.weight";
constexpr const char* quiet = "blk.2.ffn_down.weight";

const PlannedTensor& tensorOf(const Plan& plan, const std::string& name) {
    return *std::ranges::find(plan.tensors, name, &PlannedTensor::name);
}

double bitsOf(const Plan& plan, const std::string& name) {
    return quant::info(tensorOf(plan, name).type).bitsPerWeight();
}

runtime::Machine machineWithFree(uint64_t bytes) {
    vulkan::DeviceInfo card = testDevice();
    card.index = 0;
    card.name = "Example";
    card.type = vulkan::DeviceType::Discrete;
    card.heaps = {{uint64_t{8} << 30, bytes, 0, true}};
    card.reportsUse = true;
    return {{.total = uint64_t{16} << 30, .available = uint64_t{12} << 30}, {card}};
}

}  // namespace

class FitTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    /// The two differ only in how much of the output is theirs.
    const TinyModel model_ = withScaled(
        withScaled(TinyModel({.type = Type::F16, .layers = 3, .feedForward = 256}), loud, 8), quiet, 0.125F);
    const FitSettings settings_ = {.text = textOf(1200), .context = {.gpuLayers = 0}};
    File source_;
    FitMeasurement measured_;
    int files_ = 0;

    File saved(const TinyModel& model) {
        return gguf::File::open(model.write(scratch_ / fmt::format("{}.gguf", ++files_)));
    }

    File written(const File& source, const Plan& plan) {
        const auto path = scratch_ / fmt::format("{}.gguf", ++files_);
        writePlans(*source, {{plan, path}});
        return gguf::File::open(path);
    }

    static double divergence(const File& source, const File& variant, const compare::SampleText& text) {
        const compare::QualitySettings settings = {
            .chunkTokens = 64, .context = {.gpuLayers = 0}, .measuresSpeed = false};
        return present(compare::measureQuality({{source}, {variant}}, text, settings).variants[1].quality)
            .divergence.mean;
    }

    Plan recipePlan(const char* name) const {
        return makePlan(sourceOf(*source_), *findRecipe(name), {measured_.base.importance});
    }

    /// It spares the calibration.
    FitSettings withMatrix() const {
        FitSettings settings = settings_;
        settings.plan.importance = measured_.base.importance;
        return settings;
    }

private slots:
    void initTestCase() {
        source_ = saved(model_);
        measured_ = measureForFit(source_, settings_);
    }

    void fillsEachSizeAndLosesLessWithMore() {
        const auto [smallest, largest] = fitRange(source_);
        QCOMPARE(written(source_, planFit(measured_, smallest))->fileBytes(), smallest);
        double before = INFINITY;
        for (uint64_t bytes = smallest; bytes < largest / 2; bytes += bytes / 7) {
            const Plan plan = planFit(measured_, bytes);
            const uint64_t size = written(source_, plan)->fileBytes();
            QVERIFY(size <= bytes && size > bytes * 98 / 100);
            QVERIFY(expectedDivergence(measured_, plan) < before);
            before = expectedDivergence(measured_, plan);
            for (const char* down : {loud, quiet})
                QVERIFY(tensorOf(plan, down).type != Type::Q4_1 && tensorOf(plan, down).type != Type::Q5_1);
        }
        const Plan whole = planFit(measured_, UINT64_MAX);
        QCOMPARE(whole.fileBytes(), largest);
        QCOMPARE(expectedDivergence(measured_, whole), 0.0);
    }

    void givesMoreBitsToTheTensorThatMatters() {
        const Plan plan = planFit(measured_, recipePlan("Q4_K_M").fileBytes());
        QVERIFY(bitsOf(plan, loud) >= bitsOf(plan, quiet) + 3);
        QVERIFY(tensorOf(plan, loud).reason == Reason::Fit);
        QVERIFY(!plan.metadata.find("general.file_type"));
    }

    void losesLessThanRecipesOnOtherText() {
        const compare::SampleText other = {"Other", compare::bundledText().content.substr(2000, 1300)};
        for (const char* name : {"Q4_K_M", "IQ3_M"}) {
            const Plan recipe = recipePlan(name);
            const Plan plan = planFit(measured_, recipe.fileBytes());
            const double lost = divergence(source_, written(source_, plan), other);
            QVERIFY(lost < 0.75 * divergence(source_, written(source_, recipe), other));
        }
    }

    void expectsWhatTheWholeFileLosesOnTheProbedTokens() {
        const auto model = std::make_shared<const runtime::Model>(source_);
        const std::vector<compare::Passage> passages = passagesToProbe(*model, settings_.text, {});
        const Progress progress;
        compare::Loader loader(settings_.context, progress);
        const compare::Ending reference = compare::runToEnding(loader, model, {}, passages);
        for (const char* name : {"Q4_K_M", "IQ3_M"}) {
            const Plan plan = planFit(measured_, recipePlan(name).fileBytes());
            const compare::Ending ending = compare::runToEnding(
                loader, std::make_shared<const runtime::Model>(written(source_, plan)), {}, passages);
            const compare::Scores scores =
                compare::scoreEndings(loader, reference, {&ending}, passages).front();
            QVERIFY(isNear(expectedDivergence(measured_, plan), compare::meanLoss(scores).mean, 0.3));
        }
    }

    void makesRoomForOverrides() {
        FitSettings settings = withMatrix();
        settings.plan.overrides = {{quiet, Type::F16}, {loud, Type::Q2_K}};
        const uint64_t bytes = recipePlan("Q4_K_M").fileBytes();
        const FitMeasurement measurement = measureForFit(source_, settings);
        const Plan plan = planFit(measurement, bytes);
        QVERIFY(tensorOf(plan, quiet).type == Type::F16 && tensorOf(plan, loud).type == Type::Q2_K);
        QVERIFY(plan.fileBytes() <= bytes);
        QVERIFY(expectedDivergence(measurement, plan) >
                2 * expectedDivergence(measured_, planFit(measured_, bytes)));
    }

    void neverWidensAQuantizedSource() {
        const File source = written(source_, recipePlan("Q4_0"));
        const FitMeasurement measurement = measureForFit(source, withMatrix());
        for (const PlannedTensor& tensor : planFit(measurement, UINT64_MAX).tensors)
            QVERIFY(tensor.type == tensor.sourceType);
        const Plan plan = planFit(measurement, source->fileBytes() * 3 / 4);
        QVERIFY(bitsOf(plan, loud) > bitsOf(plan, quiet));
    }

    void putsEveryLayerOnTheGpu() {
        const runtime::ContextOptions options = {.length = 1024};
        const Plan middling = planFit(measured_, recipePlan("Q4_K_M").fileBytes());
        const runtime::Pool needed = runtime::Budgeter(written(source_, middling))
                                         .plan(options, machineWithFree(uint64_t{8} << 30))
                                         .vram;
        const runtime::Machine machine = machineWithFree(needed.total() + needed.headroom);
        const auto holdsAll = [&](const Plan& plan, const runtime::ContextOptions& asked) {
            const runtime::Budget budget = runtime::Budgeter(written(source_, plan)).plan(asked, machine);
            return budget.fits() && budget.gpuLayers == budget.layers;
        };

        const Plan plan = planFit(measured_, GpuTarget{machine, options});
        QVERIFY(holdsAll(plan, options));
        QVERIFY(expectedDivergence(measured_, plan) <= expectedDivergence(measured_, middling));
        QVERIFY(!holdsAll(planFit(measured_, plan.fileBytes() * 21 / 20), options));
        // It stays in RAM.
        QVERIFY(tensorOf(plan, "token_embd.weight").type == Type::Q8_0);

        runtime::ContextOptions smallCache = options;
        smallCache.cache = {graph::CacheType::Q8_0, graph::CacheType::Q8_0};
        const Plan larger = planFit(measured_, GpuTarget{machine, smallCache});
        QVERIFY(holdsAll(larger, smallCache) && !holdsAll(larger, options));

        QS_VERIFY_ERROR(requireReachable(source_, GpuTarget{machine, {.length = 2048}}),
                        "on Example at a context of 2048");
        QS_VERIFY_ERROR(planFit(measured_, GpuTarget{machine, {.length = 2048}}), "Even the smallest fit");
    }

    void refusesFromTheHeader() {
        const uint64_t smallest = fitRange(source_).smallest;
        requireReachable(source_, smallest);
        const QString least = QString("(%1 bytes)").arg(smallest);
        QS_VERIFY_ERROR(requireReachable(source_, smallest - 1), least);
        QS_VERIFY_ERROR(planFit(measured_, smallest - 1), least);
        QS_VERIFY_ERROR(requireReachable(source_, GpuTarget{}), "no GPU");

        TinyModel unknown = model_;
        unknown.metadata.set("general.architecture", gguf::Value::scalar(std::string("novel")));
        QS_VERIFY_ERROR(fitRange(saved(unknown)), "choose a recipe");
    }

    void refusesShortTextsAndBrokenWeights() {
        FitSettings settings = withMatrix();
        settings.text = textOf(4);
        QS_VERIFY_ERROR(measureForFit(source_, settings), "longer text");
        QS_VERIFY_ERROR(measureForFit(saved(withScaled(model_, loud, NAN)), withMatrix()), loud);
        QS_VERIFY_ERROR(measureForFit(saved(withScaled(model_, "output_norm.weight", NAN)), withMatrix()),
                        "NaN or Inf");
    }

    void stopsInEachStage() {
        const File source = saved(model_);
        for (size_t last = 1; last <= 4; ++last) {
            std::stop_source stop;
            std::set<std::string> stages;
            const auto onUpdate = [&](const std::string& stage, uint64_t, uint64_t) {
                stages.insert(stage);
                if (stages.size() == last) stop.request_stop();
            };
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     measureForFit(source, settings_, {onUpdate, stop.get_token()}));
            QCOMPARE(stages.size(), last);
        }
    }

    void probesAgainOnlyForAnotherText() {
        bool probed = false;
        const Progress progress = {
            [&](const std::string& stage, uint64_t, uint64_t) { probed |= stage.contains("effect"); }};
        const Plan plan = recipePlan("Q4_K_M");
        FitSettings settings = withMatrix();
        QCOMPARE(expectedDivergence(measureForFit(source_, settings, progress), plan),
                 expectedDivergence(measured_, plan));
        QVERIFY(!probed);
        settings.text = textOf(100);
        measureForFit(source_, settings, progress);
        QVERIFY(probed);
    }

    void measuresTheSameOnTheGpu() {
        // Copies, so that neither finds the other's results.
        const TinyModel model({.type = Type::F16, .layers = 1, .width = 64, .feedForward = 64, .heads = 2});
        FitSettings settings = {.text = textOf(100), .context = {.gpuLayers = 0}};
        settings.plan.importance = measureForFit(saved(model), settings_).base.importance;
        const FitMeasurement onCpu = measureForFit(saved(model), settings);
        settings.context = {.gpuLayers = 2, .device = testDevice().index};
        const FitMeasurement onGpu = measureForFit(saved(model), settings);
        QVERIFY(onGpu.notices.empty());
        QVERIFY(isNear(expectedDivergence(onGpu, onCpu.base), expectedDivergence(onCpu, onCpu.base), 0.05));
    }

    void fitsModelsWithStateExpertsAndTables_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"qwen35moe", "gemma4", "phi3", "qwen4exp", "inkling2", "gpt-oss"})
            QTest::newRow(name) << name;
    }

    void fitsModelsWithStateExpertsAndTables() {
        QFETCH(QString, name);
        const File source = gguf::File::open(familyFile(name.toStdString()));
        const FitRange range = fitRange(source);
        const FitMeasurement measurement = measureForFit(source, settings_);
        QCOMPARE(measurement.base.fileBytes(), range.smallest);
        const uint64_t bytes = range.smallest + (range.largest - range.smallest) / 4;
        const File fitted = written(source, planFit(measurement, bytes));
        QVERIFY(fitted->fileBytes() <= bytes);
        QVERIFY(divergence(source, fitted, textOf(300)) <
                divergence(source, written(source, measurement.base), textOf(300)));
    }
};

QTEST_GUILESS_MAIN(FitTest)
#include "fit_test.moc"
