#include "runtime/context.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/device.h"

using namespace qs;
using namespace qs::runtime;
using Floats = std::vector<float>;

class StreamingTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    vulkan::DeviceInfo device_ = test::testDevice();
    std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(device_);

    std::shared_ptr<const Model> load(const test::TinyShape& shape) const {
        return std::make_shared<Model>(gguf::File::open(test::TinyModel(shape).write(scratch_ / "m.gguf")));
    }

    /// A large batch, then single tokens that attend to what it cached.
    static Floats logitsOf(Context& context) {
        std::vector<int32_t> tokens(37);
        std::iota(tokens.begin(), tokens.end(), 270);
        Floats all;
        const auto keep = [&](int, std::span<float> rows) {
            all.insert(all.end(), rows.begin(), rows.end());
        };
        context.feed(std::span(tokens).first(35), 0, Context::Outputs::Last, keep);
        for (const int at : {35, 36}) context.feed({&tokens[at], 1}, at, Context::Outputs::Last, keep);
        return all;
    }

private slots:
    void cleanup() { qunsetenv("QUANTSCOPE_STREAM"); }

    void streamedLayersGiveTheCpusLogitsWithinThePlan() {
        // The last has matrices larger than one upload.
        for (const test::TinyShape& shape : {test::TinyShape{"qwen2", quant::Type::F16, 3},
                                             {"qwen3", quant::Type::F16, 3},
                                             {"llama", quant::Type::F32, 1, 256, 8448}}) {
            const auto model = load(shape);
            Context cpu(model, {.length = 64, .gpuLayers = 0});
            const Floats expected = logitsOf(cpu);
            for (int layers = 1; layers <= std::min<int>(2, shape.layers); ++layers) {
                const ContextOptions options = {.length = 64, .gpuLayers = layers, .device = device_.index};
                qputenv("QUANTSCOPE_STREAM", "0");
                Context unstreamed(model, options);
                qputenv("QUANTSCOPE_STREAM", "32");
                Context streamed(model, options);
                QVERIFY(streamed.setup().planned.stream.scratch > 0 &&
                        unstreamed.setup().planned.stream.scratch == 0);
                QVERIFY(streamed.setup().allocated == streamed.setup().planned);
                const Floats actual = logitsOf(streamed);
                QVERIFY(test::relativeError(actual, expected) < 0.004);
                QVERIFY(actual != logitsOf(unstreamed));
            }
        }
    }

    void aCardIsTimedOnceAndSharedMemoryNever() {
        const auto model = load({"llama", quant::Type::F16, 2});
        const ContextOptions options = {.length = 64, .gpuLayers = 1};
        vulkan::DeviceInfo device = device_;
        device.type = vulkan::DeviceType::Integrated;
        QVERIFY(!place(*model, options, device).stages[0].streaming);

        device.type = vulkan::DeviceType::Discrete;
        int timings = 0;
        const Progress progress{
            [&](const std::string& stage, uint64_t, uint64_t) { timings += stage.starts_with("Timing"); }};
        const Pipeline first(place(*model, options, device).stages, {progress});
        const Pipeline second(place(*model, options, device).stages, {progress});
        QCOMPARE(timings, 1);
        QCOMPARE(second.streamsFrom(), first.streamsFrom());
    }

    void breakEvenIsWhereTheLinesCross() {
        // Streaming takes 100 plus 0.5 a token. With its margin, the CPU takes 1 a token.
        QCOMPARE((vulkan::StreamTimings{32, 512, 116, 356, 512 * 1.15 + 1}.breakEven()), 200);
        QCOMPARE((vulkan::StreamTimings{32, 512, 1, 2, 500}.breakEven()), 32);
        QVERIFY(!(vulkan::StreamTimings{32, 512, 116, 356, 380}.breakEven()));
    }

    void aWrongSettingIsNamed() {
        qputenv("QUANTSCOPE_STREAM", "yes");
        QS_VERIFY_ERROR(mayStream(device_, {}), "QUANTSCOPE_STREAM is 'yes'");
    }
};

QTEST_GUILESS_MAIN(StreamingTest)
#include "streaming_test.moc"
