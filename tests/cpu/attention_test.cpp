#include "cpu/attention.h"

#include <cmath>

#include "cpu/dispatch.h"
#include "support/attention_check.h"
#include "support/support.h"

using namespace qs;
using namespace qs::graph;
using enum CacheType;
using test::withRun;
using Floats = std::vector<float>;

namespace {

constexpr CacheTypes mixes[] = {{F16, F16}, {Q8_0, Q4_0}, {Q4_0, Q8_0}};

test::AttentionCheck checkOf(AttentionShape shape, const Limits& limits, const cpu::KernelSet& kernels,
                             float scale = 0.7F) {
    const Attention op = {0, 0, 0, shape, scale};
    return {op, limits.cache, test::attentionOnCpu(op, limits, kernels)};
}

std::string describe(const cpu::KernelSet& kernels, CacheTypes types, double error = 0) {
    return fmt::format("{}, {} and {}: {}", kernels.name, cacheTypeName(types.keys),
                       cacheTypeName(types.values), error);
}

test::AttentionBatch tokenOf(const test::AttentionBatch& batch, size_t index) {
    const auto row = [&](const Floats& all) {
        const size_t width = all.size() / batch.tokens.size();
        return Floats(all.data() + index * width, all.data() + (index + 1) * width);
    };
    return {{batch.tokens[index]}, row(batch.queries), row(batch.keys), row(batch.values)};
}

}  // namespace

class AttentionTest : public QObject {
    Q_OBJECT

private slots:
    void matchesDefinition() {
        for (const AttentionShape shape :
             {AttentionShape{1, 1, 12, 9}, {7, 1, 64, 64}, {4, 2, 100, 36}, {2, 2, 80, 144}}) {
            for (const CacheTypes types : mixes) {
                for (const auto* kernels : cpu::usableKernelSets()) {
                    const double error =
                        checkOf(shape, {200, 3, 200, 1, types}, *kernels).worstOfConversations();
                    QVERIFY2(error < 1e-5, describe(*kernels, types, error).c_str());
                }
            }
        }
    }

    void takesTheSmallestHeads() {
        for (const auto* kernels : cpu::usableKernelSets()) {
            QVERIFY2(checkOf({1, 1, 2, 1}, {200, 3, 200}, *kernels).worstOfConversations() < 1e-5,
                     kernels->name);
            // So few codes fit several scales, of which f16 holds only some exactly.
            QVERIFY2(checkOf({1, 1, 2, 1}, {200, 3, 200, 1, {Q8_0, Q4_0}}, *kernels).worstOfConversations() <
                         0x1p-11,
                     kernels->name);
        }
    }

    void crossesSegments() {
        for (const CacheTypes types : mixes) {
            for (const auto* kernels : cpu::usableKernelSets()) {
                auto check = checkOf({2, 1, 24, 20}, {1101, 1, 600, 1, types}, *kernels);
                for (const auto& [first, count] : {std::pair(0, 509), {509, 7}, {516, 584}, {1100, 1}}) {
                    const double error = check.errorOf(check.exactBatch(withRun({}, 0, first, count)));
                    QVERIFY2(error < 1e-5, describe(*kernels, types, error).c_str());
                }
            }
        }
    }

    void slidesAWindowRoundItsRing() {
        for (const CacheTypes types : mixes) {
            for (const auto* kernels : cpu::usableKernelSets()) {
                for (const int window : {1, 70, 600}) {
                    const Attention op = {0, 0, 0, {4, 2, 32, 32}, 0.7F, window, 2};
                    const double error =
                        test::AttentionCheck(op, types,
                                             test::attentionOnCpu(op, {2000, 1, 100, 1, types}, *kernels))
                            .worstOfALongText();
                    QVERIFY2(error < 1e-5, describe(*kernels, types, error).c_str());
                }
            }
        }
    }

    void survivesHugeScores() {
        for (const auto* kernels : cpu::usableKernelSets()) {
            auto check = checkOf({2, 1, 16, 16}, {200, 1, 200}, *kernels, 70);
            QVERIFY2(check.errorOf(check.exactBatch(withRun({}, 0, 0, 200))) < 1e-4, kernels->name);
        }
    }

    /// One position's result is its value as cached. For normal numbers, scaling each block by its peak alone
    /// leaves errors of 0.0054 and 0.086.
    void roundsBetterThanByThePeakAlone() {
        for (const auto& [type, bound] : {std::pair(Q8_0, 0.0050), {Q4_0, 0.082}}) {
            for (const auto* kernels : cpu::usableKernelSets()) {
                auto check = checkOf({200, 200, 32, 128}, {1, 1, 1, 1, {F16, type}}, *kernels);
                const double error = check.errorOf(check.naturalBatch(withRun({}, 0, 0, 1)));
                QVERIFY2(error < bound, describe(*kernels, {F16, type}, error).c_str());
            }
        }
    }

    void spreadsLargeChannelsOverTheirHead() {
        auto check = checkOf({2, 1, 128, 128}, {200, 1, 200, 1, {Q4_0, F16}}, cpu::defaultKernelSet(), 0.15F);
        const double error = check.errorOf(check.naturalBatch(withRun({}, 0, 0, 200)));
        QVERIFY2(error < 0.1, std::to_string(error).c_str());
    }

    void keepsZerosAndConfinesNan() {
        for (const CacheTypes types : mixes) {
            for (const auto* kernels : cpu::usableKernelSets()) {
                const Limits limits = {64, 1, 64, 1, types};
                const auto run = test::attentionOnCpu({0, 0, 0, {1, 1, 32, 32}, 1}, limits, *kernels);
                QCOMPARE(run({withRun({}, 0, 0, 1), Floats(32, 1), Floats(32), Floats(32)}), Floats(32));
                QVERIFY2(checkOf({2, 1, 32, 32}, limits, *kernels).confinesNan(20, 7),
                         describe(*kernels, types).c_str());
            }
        }
    }

    void givesTheSameBitsInSmallBatchesOnAnyThreads() {
        const Attention op = {0, 0, 0, {6, 2, 80, 80}, 0.1F};
        for (const CacheTypes types : mixes) {
            for (const auto* kernels : cpu::usableKernelSets()) {
                const Limits limits = {600, 1, 600, 1, types};
                const auto together = test::attentionOnCpu(op, limits, *kernels, 3);
                const auto singly = test::attentionOnCpu(op, limits, *kernels, 1);
                test::AttentionCheck source(op, {}, {});
                const test::AttentionBatch prompt = source.naturalBatch(withRun({}, 0, 0, 507));
                QVERIFY(together(prompt) == singly(prompt));
                const test::AttentionBatch batch = source.naturalBatch(withRun({}, 0, 507, cpu::smallBatch));
                Floats expected;
                for (size_t index = 0; index < batch.tokens.size(); ++index) {
                    const Floats row = singly(tokenOf(batch, index));
                    expected.insert(expected.end(), row.begin(), row.end());
                }
                QVERIFY2(together(batch) == expected, describe(*kernels, types).c_str());
            }
        }
    }

    void takesTheBitsThatItsTypesName() {
        for (const auto& [name, bits] : {std::pair("F16", 16.0), {"q8_0", 8.5}, {"Q4_0", 4.5}}) {
            const CacheType type = findCacheType(name).value_or(F16);
            QCOMPARE(cacheTypeBits(type), bits);
            QCOMPARE(cpu::KvCache({0, 0, 0, {8, 2, 128, 64}, 1}, {1024, 3, 1, 1, {type, type}}).bytes(),
                     static_cast<size_t>(3 * 1024 * 2 * 192 * bits / 8));
        }
        QVERIFY(!findCacheType("q5_1"));
    }
};

QTEST_GUILESS_MAIN(AttentionTest)
#include "attention_test.moc"
