#include <cmath>

#include "base/half.h"
#include "cpu/dispatch.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using Floats = std::vector<float>;

class ElementwiseTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{5};

private slots:
    void normalisesActivationsBeyondHalfPrecision() {
        for (const int count : {1, 15, 16, 100, 577}) {
            Floats in = test::randomFloats(count, random_);
            for (float& value : in) value *= 1e6F;
            const Floats gain = test::randomFloats(count, random_);
            const double size =
                std::sqrt(std::inner_product(in.begin(), in.end(), in.begin(), 0.0) / count + 1e10);
            Floats expected(count);
            for (int at = 0; at < count; ++at) expected[at] = static_cast<float>(in[at] / size * gain[at]);
            for (const auto* kernels : cpu::usableKernelSets()) {
                Floats out(count);
                kernels->rmsNorm(in.data(), {gain.data(), 1e10F}, out.data(), count);
                QVERIFY2(test::relativeError(out, expected) < 1e-6, kernels->name);
            }
        }
    }

    void rotatesLikeTheScalarReference() {
        for (const int pairs : {1, 7, 32, 50}) {
            const Floats in = test::randomFloats(2 * pairs, random_);
            const Floats angles = test::randomFloats(2 * pairs, random_);
            for (const bool adjacent : {true, false}) {
                Floats expected = in;
                cpu::scalarKernels.rotate(expected.data(), angles.data(), pairs, adjacent);
                QCOMPARE(expected[0], in[0] * angles[0] - in[adjacent ? 1 : pairs] * angles[pairs]);
                for (const auto* kernels : cpu::usableKernelSets()) {
                    Floats out = in;
                    kernels->rotate(out.data(), angles.data(), pairs, adjacent);
                    QVERIFY2(test::relativeError(out, expected) < 1e-6, kernels->name);
                }
            }
        }
    }

    void siluHoldsAtExtremes() {
        const Floats gates = {-1e6F, -100, -20, -1, 0, 0.5F, 20, 100, 1e6F};
        const Floats ones(gates.size(), 1);
        for (const auto* kernels : cpu::usableKernelSets()) {
            Floats out(gates.size());
            kernels->finish(ones.data(), {.gate = gates.data()}, out.data(), static_cast<int>(out.size()));
            for (size_t at = 0; at < gates.size(); ++at) {
                const double expected = gates[at] / (1 + std::exp(-double{gates[at]}));
                QVERIFY2(std::abs(out[at] - expected) <= 1e-6 * std::abs(expected) + 1e-30, kernels->name);
            }
        }
    }

    void roundsToHalvesAsTheHardwareDoes() {
        Floats in;
        for (uint32_t half = 0; half < 0x7C00; ++half) {
            const float middle = (halfToFloat(half) + (half == 0x7BFF ? 65536 : halfToFloat(half + 1))) / 2;
            in.insert(in.end(), {halfToFloat(half), -middle, std::nextafter(middle, 0.0F),
                                 std::nextafter(middle, 1e9F)});
        }
        for (const auto* kernels : cpu::usableKernelSets()) {
            std::vector<uint16_t> out(in.size());
            kernels->toHalves(in.data(), out.data(), static_cast<int>(in.size()));
            for (uint32_t half = 0; half < 0x7C00; ++half) {
                const uint32_t even = half + half % 2;
                QVERIFY(out[4 * half] == half && out[4 * half + 1] == (even | 0x8000) &&
                        out[4 * half + 2] == half && out[4 * half + 3] == half + 1);
            }
        }
    }
};

QTEST_GUILESS_MAIN(ElementwiseTest)
#include "elementwise_test.moc"
