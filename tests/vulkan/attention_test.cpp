#include "vulkan/attention.h"

#include "cpu/dispatch.h"
#include "support/attention_check.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/buffer.h"
#include "vulkan/commands.h"
#include "vulkan/device.h"

using namespace qs;
using namespace qs::graph;
using enum CacheType;
using test::withRun;
using vulkan::Buffer;

class AttentionTest : public QObject {
    Q_OBJECT

    vulkan::DeviceInfo info_ = test::testDevice();
    std::shared_ptr<vulkan::Device> device_ = vulkan::Device::open(info_);

    /// Products on cooperative matrices have f16 operands.
    static double toleranceOf(const vulkan::Features& features) {
        return features.path == vulkan::KernelPath::CooperativeMatrix ? 2e-3 : 1e-5;
    }

    std::shared_ptr<Buffer> filled(size_t bytes, uint8_t value) const {
        auto buffer = std::make_shared<Buffer>(*device_, bytes, Buffer::Place::Host);
        std::memset(buffer->data(), value, bytes);
        return buffer;
    }

    template <class T>
    std::shared_ptr<Buffer> copyOf(const std::vector<T>& items) const {
        auto buffer = filled(items.size() * sizeof(T), 0);
        std::memcpy(buffer->data(), items.data(), items.size() * sizeof(T));
        return buffer;
    }

    test::AttentionRun onGpu(const Attention& op, const Limits& limits,
                             const vulkan::Features& features) const {
        const auto cache = filled(vulkan::attentionCacheBytes(op, limits), 0);
        return [=, this](const test::AttentionBatch& batch) {
            std::vector<vulkan::TokenEntry> entries(batch.tokens.size());
            const vulkan::BatchShape shape = vulkan::describeBatch({batch.tokens}, limits, entries.data());
            std::vector<float> out(entries.size() * op.shape.heads * op.shape.valueSize, NAN);
            const std::array buffers = {copyOf(entries),
                                        copyOf(batch.queries),
                                        copyOf(batch.keys),
                                        copyOf(batch.values),
                                        filled(vulkan::attentionScratchBytes(op, limits, features), 0xFF),
                                        copyOf(out)};
            vulkan::Commands commands(*device_, features);
            vulkan::recordAttention(
                commands, {op, limits, shape, buffers[0]->whole(), buffers[1]->whole(), buffers[2]->whole(),
                           buffers[3]->whole(), cache->whole(), buffers[4]->whole(), buffers[5]->whole()});
            commands.run();
            std::memcpy(out.data(), buffers[5]->data(), out.size() * sizeof(float));
            return out;
        };
    }

    test::AttentionCheck checkOf(AttentionShape shape, const Limits& limits, const vulkan::Features& features,
                                 float scale = 0.7F) const {
        const Attention op = {0, 0, 0, shape, scale};
        return {op, limits.cache, onGpu(op, limits, features)};
    }

private slots:
    void matchesDefinition_data() {
        QTest::addColumn<AttentionShape>("shape");
        QTest::addColumn<CacheTypes>("types");
        QTest::addColumn<vulkan::KernelPath>("path");
        const std::pair<AttentionShape, CacheTypes> cases[] = {
            {{1, 1, 2, 1}, {F16, F16}},     {{6, 2, 64, 64}, {F16, F16}},    {{11, 1, 80, 40}, {F16, F16}},
            {{4, 2, 80, 36}, {Q8_0, Q4_0}}, {{2, 2, 128, 96}, {Q4_0, Q8_0}}, {{2, 1, 256, 256}, {Q4_0, F16}},
            {{1, 1, 576, 544}, {F16, Q8_0}}};
        for (const vulkan::KernelPath path : info_.features.paths) {
            if (path == vulkan::KernelPath::IntegerDot) continue;  // It attends as the float path does.
            for (const auto& [shape, types] : cases) {
                const std::string name = fmt::format("{}/{}x{}", pathName(path), shape.heads, shape.keySize);
                QTest::newRow(name.c_str()) << shape << types << path;
            }
        }
    }

    void matchesDefinition() {
        QFETCH(AttentionShape, shape);
        QFETCH(CacheTypes, types);
        QFETCH(vulkan::KernelPath, path);
        vulkan::Features features = info_.features;
        features.path = path;
        const double error = checkOf(shape, {200, 3, 200, 1, types}, features).worstOfConversations();
        QVERIFY2(error < toleranceOf(features), fmt::format("{}", error).c_str());
    }

    void fitsTheSmallestSharedMemoryAndShortSubmissions() {
        vulkan::Features features = info_.features;
        features.submissionWork = 1;
        for (const uint32_t bytes : {features.sharedBytes, 16384U}) {
            features.sharedBytes = bytes;
            QVERIFY(checkOf({6, 2, 64, 64}, {200, 3, 200}, features).worstOfConversations() <
                    toleranceOf(features));
        }
    }

    void slidesAWindowRoundItsRing() {
        for (const vulkan::KernelPath path : info_.features.paths) {
            if (path == vulkan::KernelPath::IntegerDot) continue;
            vulkan::Features features = info_.features;
            features.path = path;
            features.submissionWork = 1;
            for (const auto& [window, types] : {std::pair(70, CacheTypes{Q8_0, Q4_0}), {600, {}}}) {
                const Attention op = {0, 0, 0, {4, 2, 32, 32}, 0.7F, window, 2};
                const double error =
                    test::AttentionCheck(op, types, onGpu(op, {2000, 1, 100, 1, types}, features))
                        .worstOfALongText();
                QVERIFY2(error < toleranceOf(features), fmt::format("{}: {}", window, error).c_str());
            }
        }
    }

    void reachesFarPositions() {
        vulkan::Features features = info_.features;
        features.submissionWork = 1e11;
        // Scores so large that the few positions in use outweigh all the zeros between them.
        auto check = checkOf({6, 2, 64, 64}, {140'000, 1, 16}, features, 4);
        for (const int position : {5, 4095, 16'384, 70'001, 139'000})
            QVERIFY(check.errorOf(check.exactBatch(withRun({}, 0, position, 1))) < 1e-4);
        QVERIFY(check.errorOf(check.exactBatch(withRun({}, 0, 139'989, 11))) < 10 * toleranceOf(features));
    }

    void takesMoreVectorsThanADispatchIsWide() {
        auto check = checkOf({1100, 1, 2, 1}, {64, 1, 64}, info_.features);
        QVERIFY(check.errorOf(check.exactBatch(withRun({}, 0, 0, 61))) < toleranceOf(info_.features));
    }

    void roundsAsTheCpuDoes() {
        const std::pair<AttentionShape, CacheTypes> cases[] = {
            {{6, 2, 64, 64}, {F16, F16}}, {{4, 2, 80, 36}, {Q8_0, Q4_0}}, {{2, 2, 128, 96}, {Q4_0, Q8_0}}};
        for (const auto& [shape, types] : cases) {
            const Attention op = {0, 0, 0, shape, 0.1F};
            const Limits limits = {200, 3, 200, 1, types};
            const auto cpu = test::attentionOnCpu(op, limits, cpu::defaultKernelSet());
            const test::AttentionBatch batch =
                test::AttentionCheck(op, types, cpu).naturalBatch(withRun({}, 0, 0, 70));
            const double error = test::relativeError(onGpu(op, limits, info_.features)(batch), cpu(batch));
            QVERIFY2(error < 1e-4 + toleranceOf(info_.features),
                     fmt::format("key size {}: {}", shape.keySize, error).c_str());
        }
    }

    void confinesNan() {
        QVERIFY(checkOf({6, 2, 64, 64}, {200, 3, 200}, info_.features).confinesNan(70, 30));
        QVERIFY(checkOf({4, 2, 80, 36}, {200, 3, 200, 1, {Q8_0, Q4_0}}, info_.features).confinesNan(70, 30));
    }

    void statesItsSizeAndItsLimit() {
        const Attention op = {0, 0, 0, {8, 2, 128, 80}, 1};
        QCOMPARE(vulkan::attentionCacheBytes(op, {1024}), size_t{2048} * (256 + 160));
        QCOMPARE(vulkan::attentionCacheBytes(op, {1024, 1, 1, 1, {Q8_0, Q4_0}}), size_t{2048} * (136 + 54));
        QS_VERIFY_ERROR(vulkan::attentionCacheBytes({0, 0, 0, {1, 1, 2048, 64}, 1}, {1024}), "up to 1024");
    }
};

QTEST_GUILESS_MAIN(AttentionTest)
#include "attention_test.moc"
