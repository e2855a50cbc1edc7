#include <bit>
#include <cmath>

#include "cpu/dispatch.h"
#include "support/guarded_bytes.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using Floats = std::vector<float>;

class SurveyKernelsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{8};

private slots:
    void everySetDecodesTheSameBits() {
        for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
            for (const cpu::FormatKernels& format : std::span(kernels->formats, kernels->formatCount)) {
                const quant::TypeInfo& type = quant::info(format.type);
                const size_t count = 512 + type.blockSize;
                const test::GuardedBytes blocks(test::randomWeights(type.type, count, 0.05F, random_));
                Floats expected(count + 1, 7);
                Floats actual = expected;
                type.decode(blocks.data(), expected.data(), count);
                format.decode(blocks.data(), actual.data(), count);
                QVERIFY2(actual == expected && actual.back() == 7, type.name.data());
            }
        }
    }

    void everySetSurveysLikeTheScalarOne() {
        const auto survey = [](const cpu::KernelSet& kernels, const Floats& values) {
            const int count = static_cast<int>(values.size());
            const auto m = kernels.measure(values.data(), count);
            std::vector<uint32_t> counters(12 * cpu::countersPerBin);
            kernels.countBins(values.data(), count, {-0.5, 0.5, 10, 11}, counters.data());
            std::vector<uint32_t> keys(count, std::bit_cast<uint32_t>(0.5F) << 1);
            kernels.keepLargest(values.data(), count, keys.data());
            return std::tuple(m.zeros, m.min, m.max, m.mean, m.squares, m.cubes, m.fourths, counters, keys);
        };
        for (const int count : {1, 15, 16, 17, 257, 4096}) {
            Floats values = test::randomFloats(count, random_);
            values[count / 2] = 0;
            for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
                QVERIFY2(survey(*kernels, values) == survey(cpu::scalarKernels, values), kernels->name);
            }
        }
    }
};

QTEST_GUILESS_MAIN(SurveyKernelsTest)
#include "survey_test.moc"
