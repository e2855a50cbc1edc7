#include <cmath>
#include <cstring>

#include "runtime/chat.h"
#include "runtime/gpu_check.h"
#include "support/faulty_driver.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/device.h"

using namespace qs;
using runtime::Chat;
using runtime::Setup;
using test::TinyModel;
using vulkan::DeviceFailure;

class TrustTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    test::FaultyDriver driver_;
    const vulkan::DeviceInfo device_ = test::testDevice();
    const std::shared_ptr<const gguf::File> file_ =
        open(TinyModel({"qwen3", quant::Type::Q8_0, 4}), "m.gguf");
    const std::vector<text::ChatMessage> hello_ = {{"user", "Hello there"}};

    std::shared_ptr<const gguf::File> open(const TinyModel& tiny, const char* name) {
        return gguf::File::open(tiny.write(scratch_ / name));
    }

    runtime::ChatOptions on(std::optional<int> layers) const {
        return {.context = {.length = 256, .gpuLayers = layers, .device = device_.index}};
    }

    static runtime::ReplyOptions greedy(int tokens) {
        return {.sampling = {.temperature = 0}, .maxTokens = tokens};
    }

    static bool tells(const Setup& setup, const char* part) {
        return !setup.notices.empty() && setup.notices.back().find(part) != std::string::npos;
    }

    bool checks(const std::shared_ptr<const gguf::File>& file, const runtime::ChatOptions& options) const {
        bool checked = false;
        const Chat chat(file, options, {[&](const std::string& stage, uint64_t, uint64_t) {
                            checked |= stage.starts_with("Checking the GPU");
                        }});
        return checked;
    }

private slots:
    void cleanup() {
        driver_.heal();
        qunsetenv("QUANTSCOPE_GPU_PATH");
        QCOMPARE(driver_.counts().heldBytes, 0U);
    }

    void aPassIsRememberedForWhatItCovers() {
        const auto keptOpen = vulkan::Device::open(device_);
        QVERIFY(!checks(file_, on(0)));
        QVERIFY(checks(file_, on(5)));
        QVERIFY(!checks(file_, on(2)));
        auto quantized = on(5);
        quantized.context.cache.values = graph::CacheType::Q4_0;
        QVERIFY(checks(file_, quantized) && !checks(file_, quantized));
        QVERIFY(checks(open(TinyModel({"qwen3", quant::Type::Q8_0, 4}), "other.gguf"), on(5)));
        for (const vulkan::KernelPath path : device_.features.paths) {
            qputenv("QUANTSCOPE_GPU_PATH", std::string(vulkan::pathName(path)).c_str());
            QCOMPARE(checks(file_, on(5)), path != device_.features.path);
        }
    }

    void wrongNumbersNameTheOpAndMoveToTheCpu_data() {
        QTest::addColumn<QString>("shader");
        QTest::addColumn<QString>("op");
        QTest::newRow("norm") << "rms_norm"
                              << "RMS norm";
        QTest::newRow("angles") << "rope_angles"
                                << "RoPE angles";
        QTest::newRow("one token") << "vector_"
                                   << "matmul Q8_0";
        QTest::newRow("attention") << "attention_token"
                                   << "attention";
    }

    void wrongNumbersNameTheOpAndMoveToTheCpu() {
        QFETCH(QString, shader);
        QFETCH(QString, op);
        driver_.spoilShaders(shader.toStdString());
        Chat chat(file_, on(5));
        QVERIFY(tells(chat.setup(), qPrintable(op)));
        QVERIFY(!chat.setup().device && chat.setup().options.gpuLayers == 0 && !chat.setup().whyCpu.empty());
        QCOMPARE(chat.reply(hello_, greedy(8)).tokens, Chat(file_, on(0)).reply(hello_, greedy(8)).tokens);
    }

    void aWrongKernelPathGivesWayToASlowerOne() {
        if (!device_.features.has(vulkan::KernelPath::IntegerDot)) QSKIP("The device has one kernel path.");
        qputenv("QUANTSCOPE_GPU_PATH", "integer-dot");
        driver_.spoilShaders("tile_integer");
        const Chat chat(file_, on(5));
        QVERIFY(tells(chat.setup(), "matmul Q8_0") && tells(chat.setup(), "integer-dot"));
        QVERIFY(chat.setup().device && chat.setup().device->features.path == vulkan::KernelPath::Float);
        QVERIFY(chat.setup().planned == chat.setup().allocated);
    }

    void soundKernelsPassWithEveryCacheAndTallMatrices() {
        const auto keptOpen = vulkan::Device::open(device_);
        const runtime::Model model(open(TinyModel({.layers = 1, .feedForward = 1024}), "tall.gguf"));
        for (const auto type : {graph::CacheType::Q8_0, graph::CacheType::Q4_0}) {
            const auto comparisons = runtime::checkOps(model, device_, {type, type}, {});
            QVERIFY(!runtime::firstFailure(comparisons));
            QVERIFY(std::any_of(comparisons.begin(), comparisons.end(),
                                [](const auto& each) { return each.tokens == 512; }));
        }
    }

    void aDamagedFileRaisesNoAlarm() {
        TinyModel damaged;
        damaged.addVector("rope_freqs.weight", 32, 2);
        for (test::TinyTensor& tensor : damaged.tensors) {
            if (tensor.type == quant::Type::F32) {
                const std::array odd = {NAN, INFINITY, 3e38F, 0.0F, 1e-40F};
                std::memcpy(tensor.bytes.data(), odd.data(), sizeof odd);
                continue;
            }
            // The scales of three rows: NaN, infinity and the largest half.
            uint8_t* row = tensor.bytes.data();
            for (const uint16_t scale : {0x7E00, 0x7C00, 0x7BFF}) {
                std::memcpy(row, &scale, sizeof scale);
                row += tensor.bytes.size() / tensor.shape[1];
            }
        }
        const runtime::Model model(open(damaged, "damaged.gguf"));
        const auto comparisons = runtime::checkOps(model, device_, {}, {});
        QVERIFY(comparisons.size() > 15 && !runtime::firstFailure(comparisons));
    }

    void runningOutAtLoadTakesFewerLayersUnlessTheyWereAskedFor() {
        const auto file = open(TinyModel({"qwen3", quant::Type::Q8_0, 24}), "deep.gguf");
        const Setup whole = Chat(file, on({})).setup();
        QVERIFY(whole.options.gpuLayers == 25 && whole.notices.empty());
        const graph::Footprint gpu = whole.planned.onDevice();
        driver_.limitMemory(gpu.weights * 9 / 10 + gpu.cache + gpu.scratch + gpu.host);
        {
            Chat chat(file, on({}));
            QVERIFY(chat.setup().options.gpuLayers < 25 && tells(chat.setup(), "ran out of memory"));
            QCOMPARE(chat.reply(hello_, greedy(2)).tokens.size(), 2U);
        }
        QVERIFY_THROWS_EXCEPTION(DeviceFailure, Chat(file, on(25)));
        driver_.limitMemory(0);
        const Chat chat(file, on({}));
        QVERIFY(!chat.setup().device && chat.setup().whyCpu.find("out of memory") != std::string::npos);
    }

    void aDeviceLostAtLoadLeavesTheCpu() {
        driver_.loseDeviceAfter(0);
        const Chat chat(file_, on({}));
        QVERIFY(!chat.setup().device && tells(chat.setup(), "stopped answering"));
    }

    void aFailureKeepsTheReplySoFar() {
        const runtime::Reply whole = Chat(file_, on(5)).reply(hello_, greedy(12));
        for (const auto cause : {DeviceFailure::Cause::Lost, DeviceFailure::Cause::OutOfMemory}) {
            Chat chat(file_, on(5));
            cause == DeviceFailure::Cause::Lost ? driver_.loseDeviceAfter(6) : driver_.runOutOfMemoryAfter(6);
            std::string shown;
            auto options = greedy(12);
            options.onText = [&](std::string_view text) { shown += text; };
            try {
                chat.reply(hello_, options);
                QFAIL("The reply ran to its end.");
            } catch (const runtime::InterruptedReply& failure) {
                const auto& tokens = failure.partial.tokens;
                QVERIFY(failure.cause == cause && failure.partial.text == shown && tokens.size() > 2);
                QVERIFY(std::equal(tokens.begin(), tokens.end(), whole.tokens.begin()));
            }
            QCOMPARE(chat.cachedTokens(), 0);
            Chat rebuilt(file_, on(5));
            QCOMPARE(rebuilt.reply(hello_, greedy(12)).tokens, whole.tokens);
            QCOMPARE(rebuilt.cachedTokens(), whole.promptTokens + 11);
        }
    }
};

QTEST_GUILESS_MAIN(TrustTest)
#include "trust_test.moc"
