#include "runtime/gpu_check.h"
#include "support/family_models.h"
#include "support/golden_logits.h"
#include "support/gpu.h"
#include "support/support.h"
#include "vulkan/device.h"

using namespace qs;
using namespace qs::test;
using runtime::Context;
using runtime::ContextOptions;

class GpuFamiliesTest : public QObject {
    Q_OBJECT

    const vulkan::DeviceInfo device_ = testDevice();
    /// So that kernels are compiled once.
    const std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(device_);

    /// Empty if it loads as asked and gives the logits on record, also after going back.
    std::string faultOf(const std::string& name, int batch, int layersOnCpu, int cpuExperts = 0) const {
        const GoldenLogits expected(name, familyRecord);
        const auto model = familyModel(name);
        ContextOptions options = expected.options(batch);
        options.adapters = familyAdapters(name);
        options.gpuLayers = runtime::offloadableLayers(*model) - layersOnCpu;
        options.cpuExperts = cpuExperts;
        options.device = device_.index;
        Context context(model, options);
        const runtime::Setup& setup = context.setup();
        if (!setup.notices.empty()) return setup.notices.front();
        if (setup.options.gpuLayers != options.gpuLayers || setup.planned != setup.allocated)
            return "It did not load as planned";
        return batch < 200 ? expected.faultAfterRewinds(context) : expected.fault(context);
    }

private slots:
    void cleanup() {
        qunsetenv("QUANTSCOPE_GPU_PATH");
        qunsetenv("QUANTSCOPE_STREAM");
    }

    void matchesTransformers_data() { addFamilyRows(); }
    void matchesTransformers() {
        for (const int batch : {512, 30, 1}) QCOMPARE(faultOf(QTest::currentDataTag(), batch, 0), "");
    }

    void splitsAtAnyLayer() {
        for (const char* name : {"gemma4", "qwen4exp", "inkling2"}) {
            for (size_t layers = 1; layers <= familyModel(name)->hyperparameters().layers.size(); ++layers)
                QCOMPARE(faultOf(name, 30, static_cast<int>(layers)), "");
        }
    }

    void sharedCachesServeJustTheRowsThatAreWanted() {
        const auto model = familyModel("gemma4");
        Context onCpu(model, {.length = 200, .outputs = 200, .gpuLayers = 0});
        const auto [batch, expected] = everyTenthOutput(allLogits(onCpu, goldenTokens(200)));
        Context onGpu(model, {.length = 200, .outputs = 20, .gpuLayers = 99, .device = device_.index});
        QVERIFY(onGpu.setup().device && relativeError(onGpu.run({batch}), expected) < 0.004);
    }

    void leavesExpertsToTheCpu() {
        for (const char* name : {"qwen35moe", "gemma4-experts", "gpt-oss"}) {
            for (const int cpuExperts : {1, 99}) QCOMPARE(faultOf(name, 30, 0, cpuExperts), "");
        }
    }

    void streamsTheLayersThatStayOnTheCpu() {
        qputenv("QUANTSCOPE_STREAM", "9");
        for (const char* name : {"qwen35moe", "gemma4", "qwen4exp"}) QCOMPARE(faultOf(name, 30, 2), "");
    }

    void theCheckOfQuantizedExpertsHasRoomToSpare() {
        TinyModel tiny({"llama", quant::Type::Q4_K, 1});
        for (const char* key : {"llama.expert_count", "llama.expert_used_count"})
            tiny.metadata.set(key, gguf::Value::scalar(2U));
        tiny.metadata.set("llama.feed_forward_length", gguf::Value::scalar(256U));
        for (const std::string name : {"blk.0.ffn_up", "blk.0.ffn_gate", "blk.0.ffn_down"}) {
            TinyTensor& tensor = tiny.tensor(name + ".weight");
            tensor.name = name + "_exps.weight";
            tensor.shape = {256, 256, 2};
        }
        tiny.addVector("blk.0.ffn_gate_inp.weight", 512, 0);
        tiny.tensors.back().shape = {256, 2};
        const Scratch scratch;
        const runtime::Model model(gguf::File::open(tiny.write(scratch / "m.gguf")));
        for (const vulkan::DeviceInfo& device : testDevicePaths()) {
            int checked = 0;
            for (const runtime::Comparison& comparison : runtime::checkOps(model, device, {}, {})) {
                if (!comparison.what.starts_with("experts")) continue;
                QVERIFY2(comparison.error < 1e-4,
                         fmt::format("{}: {}", comparison.what, comparison.error).c_str());
                ++checked;
            }
            QCOMPARE(checked, 6);
        }
    }

    void multipliesQuantizedExpertsOnEveryPath() {
        for (const vulkan::KernelPath path : device_.features.paths) {
            qputenv("QUANTSCOPE_GPU_PATH", std::string(vulkan::pathName(path)).c_str());
            for (const int batch : {512, 1}) QCOMPARE(faultOf("gpt-oss", batch, 0), "");
        }
    }
};

QTEST_GUILESS_MAIN(GpuFamiliesTest)
#include "gpu_families_test.moc"
