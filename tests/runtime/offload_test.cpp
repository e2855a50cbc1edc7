#include <fstream>

#include "graph/cost.h"
#include "runtime/context.h"
#include "support/faulty_driver.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/device.h"

using namespace qs;
using graph::CacheType;
using runtime::Context;
using runtime::ContextOptions;
using runtime::Site;
using test::TinyModel;
using Floats = std::vector<float>;
using ModelPointer = std::shared_ptr<const runtime::Model>;

class OffloadTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    test::FaultyDriver driver_;
    const vulkan::DeviceInfo device_ = test::testDevice();
    const std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(device_);
    int files_ = 0;
    const ModelPointer model_ = load(tiny(false));
    const ModelPointer tied_ = load(tiny(true));

    static TinyModel tiny(bool tied) {
        TinyModel model({"llama", quant::Type::Q8_0, 3});
        if (tied) std::erase_if(model.tensors, [](const auto& each) { return each.name == "output.weight"; });
        return model;
    }

    ModelPointer load(const TinyModel& model) {
        const auto path = model.write(scratch_ / fmt::format("{}.gguf", files_++));
        return std::make_shared<const runtime::Model>(gguf::File::open(path));
    }

    ContextOptions on(int layers, ContextOptions options = {.length = 256}) const {
        options.gpuLayers = layers;
        options.device = device_.index;
        return options;
    }

    static Floats copy(std::span<const float> rows) { return {rows.begin(), rows.end()}; }

    static std::vector<graph::BatchToken> twoSequences() {
        std::vector<graph::BatchToken> batch(24);
        for (int index = 0; index < 24; ++index)
            batch[index] = {index * 13, index % 2, index / 2, index % 7 == 3};
        return batch;
    }

    /// A field of /proc/self/smaps, summed over the model's mappings.
    static uint64_t mappedBytes(const ModelPointer& model, const std::string& field) {
        std::ifstream maps("/proc/self/smaps");
        uint64_t bytes = 0;
        bool inside = false;
        for (std::string line; std::getline(maps, line);) {
            if (line.ends_with(model->file().path().string())) inside = true;
            if (!inside || !line.starts_with(field)) continue;
            bytes += std::stoull(line.substr(field.size())) * 1024;
            inside = false;
        }
        return bytes;
    }

private slots:
    void theLastLayersGoToTheGpu() {
        const auto one = runtime::place(*model_, on(1), device_);
        QVERIFY((one.gpuTensors == std::set<std::string>{"output.weight", "output_norm.weight"}));
        QCOMPARE(one.footprints.gpu.cache, 0U);
        const auto two = runtime::place(*model_, on(2), device_);
        QVERIFY(two.gpuTensors.contains("blk.2.attn_q.weight") &&
                !two.gpuTensors.contains("blk.1.attn_q.weight"));

        const uint64_t table = model_->file().find("token_embd.weight")->bytes;
        const auto all = runtime::place(*model_, on(99), device_);
        QCOMPARE(all.gpuLayers, 4);
        QCOMPARE(all.mappedBytes, table);
        // Looking up a row is no traffic, but multiplying by a tied table is.
        const auto traffic = [](const runtime::Placement& placement) {
            return graph::tokenCost(placement.stages[0].graph).decodeBytes;
        };
        QCOMPARE(traffic(all), 0U);
        const auto mostly = runtime::place(*tied_, on(3), device_);
        QCOMPARE(traffic(mostly), mostly.mappedBytes - table);
        const auto none = runtime::place(*tied_, on(0), {});
        QCOMPARE(traffic(none), none.mappedBytes);
        const auto tied = runtime::place(*tied_, on(4), device_);
        QVERIFY(tied.stages.size() == 1 && tied.stages[0].site == Site::Gpu && tied.mappedBytes == 0);
    }

    void allocatesExactlyWhatItPlans() {
        const std::array<graph::CacheTypes, 4> caches = {{{},
                                                          {CacheType::Q8_0, CacheType::Q8_0},
                                                          {CacheType::Q4_0, CacheType::Q4_0},
                                                          {CacheType::F16, CacheType::Q4_0}}};
        for (const ModelPointer& model :
             {model_, tied_, load(TinyModel({"qwen2", quant::Type::Q4_K, 3})),
              load(TinyModel({.architecture = "qwen3", .layers = 3, .headSize = 128}))}) {
            for (const int layers : {0, 1, 2, 3, 4}) {
                for (const int length : {7, 500, 2048}) {
                    for (const graph::CacheTypes cache : caches) {
                        const auto options =
                            on(layers, {.length = length, .sequences = 1 + length % 2, .cache = cache});
                        auto placement = runtime::place(*model, options, device_);
                        const runtime::Pipeline pipeline(placement.stages, {});
                        QVERIFY(pipeline.allocated() == placement.footprints);
                        const graph::Footprint gpu = placement.footprints.onDevice();
                        QCOMPARE(driver_.counts().heldBytes,
                                 gpu.weights + gpu.cache + gpu.scratch + gpu.host);
                    }
                }
            }
        }
    }

    void anySplitGivesTheRowsThatWereAskedFor() {
        const auto batch = twoSequences();
        const ContextOptions options = {.length = 64, .sequences = 2, .outputs = 3};
        for (const ModelPointer& model : {model_, tied_}) {
            const Floats expected = copy(Context(model, on(0, options)).run({batch}));
            QCOMPARE(expected.size(), 3U * TinyModel::vocabulary);
            for (const int layers : {1, 2, 3, 4}) {
                Context context(model, on(layers, options));
                QVERIFY(context.setup().device && context.setup().planned == context.setup().allocated);
                QVERIFY(context.run({std::span(batch).first(2)}).empty());
                QVERIFY(test::relativeError(context.run({batch}), expected) < 0.04);
            }
        }
    }

    void rangesJoinAcrossTheSplit() {
        const auto batch = test::tokenRun(12);
        const ContextOptions options = {.length = 64, .outputs = 12};
        for (const int layers : {1, 3, 4}) {
            const Floats expected = copy(Context(tied_, on(layers, options)).run({batch}));
            for (const int join : {1, 2, 3}) {
                Context lower(tied_, on(layers, options), {0, join});
                Context upper(tied_, on(layers, options), {join});
                QVERIFY(test::relativeError(upper.run({batch, lower.run({batch})}), expected) < 1e-5);
            }
        }
    }

    void aTokenTakesOneWaitAndNoRecording() {
        for (const int layers : {1, 2, 4}) {
            Context context(model_, on(layers));
            const std::array token = {5};
            context.feed(token, 0);
            const auto before = driver_.counts();
            for (int position = 1; position <= 20; ++position) context.feed(token, position);
            QCOMPARE(driver_.counts().waits - before.waits, 20);
            QCOMPARE(driver_.counts().submissions - before.submissions, 20);
            QCOMPARE(driver_.counts().recordings, before.recordings);
        }
    }

    void aStopEndsAPrefillPartWay() {
        auto options = on(4, {.length = 512});
        vulkan::DeviceInfo device = device_;
        device.features.submissionWork = 1e7;
        runtime::Pipeline pipeline(runtime::place(*model_, options, device).stages, {});
        auto batch = test::tokenRun(128);
        for (graph::BatchToken& token : batch) token.output = token.position == 127;
        const int start = driver_.counts().submissions;
        const Floats expected = copy(pipeline.run({batch}, {}));
        const int whole = driver_.counts().submissions - start;
        QVERIFY(whole > 6);

        std::stop_source source;
        driver_.callAfter(3, [&] { source.request_stop(); });
        QVERIFY_THROWS_EXCEPTION(Cancelled, pipeline.run({batch}, source.get_token()));
        QCOMPARE(driver_.counts().submissions - start - whole, 3);
        QVERIFY(copy(pipeline.run({batch}, {})) == expected);
    }

    void loadingReportsProgressAndCanBeCancelled() {
        std::stop_source source;
        int updates = 0;
        const Progress progress = {[&](const std::string& stage, uint64_t done, uint64_t total) {
                                       if (stage.starts_with("Copying") && done < total && ++updates == 3)
                                           source.request_stop();
                                   },
                                   source.get_token()};
        QVERIFY_THROWS_EXCEPTION(Cancelled, Context(model_, on(4), {}, cpu::defaultKernelSet(), progress));
        QCOMPARE(updates, 3);
        QCOMPARE(driver_.counts().heldBytes, 0U);
    }

    void holdsOnlyThePagesThatTheCpuReads() {
        const ModelPointer model = load(TinyModel({"llama", quant::Type::Q8_0, 12}));
        const uint64_t file = model->file().fileBytes();
        const Context warm(model, on(0, {.length = 8, .residency = runtime::Residency::Warm}));
        QVERIFY(mappedBytes(model, "Rss:") >= warm.setup().mappedBytes);
        const Context half(model, on(7));
        QVERIFY(mappedBytes(model, "Rss:") >= half.setup().mappedBytes);
        QVERIFY(mappedBytes(model, "Rss:") < half.setup().mappedBytes + file / 20);
        const Context all(model, on(13));
        QVERIFY(mappedBytes(model, "Rss:") < file / 20);
    }

    void locksLastAsLongAsAnyOfTheirContexts() {
        const ModelPointer model = load(tiny(false));
        const auto options = on(0, {.length = 8, .residency = runtime::Residency::Locked});
        auto first = std::make_unique<Context>(model, options);
        auto second = std::make_unique<Context>(model, options);
        first.reset();
        QVERIFY(mappedBytes(model, "Locked:") >= second->setup().mappedBytes);
        second.reset();
        QCOMPARE(mappedBytes(model, "Locked:"), 0U);
    }
};

QTEST_GUILESS_MAIN(OffloadTest)
#include "offload_test.moc"
