#include "cpu/dispatch.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::test;

class DifferenceKernelsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{9};

private slots:
    void everySetAgreesWithPlainSums() {
        for (const int count : {1, 15, 16, 17, 257, 150'001}) {
            // All below 0, so that padding with zeros would show.
            std::vector<float> a = randomFloats(count, random_);
            std::vector<float> b = randomFloats(count, random_);
            for (int at = 0; at < count; ++at) {
                a[at] = 10 * a[at] - 200;
                b[at] += a[at] + 3;
            }
            const double peakA = std::ranges::max(a);
            const double peakB = std::ranges::max(b);
            cpu::SoftmaxSums softmax = {};
            cpu::PairSums pairs = {};
            for (int at = 0; at < count; ++at) {
                const double x = a[at];
                const double y = b[at];
                softmax.referenceTotal += std::exp(x - peakA);
                softmax.variantTotal += std::exp(y - peakB);
                softmax.weightedGap += std::exp(x - peakA) * ((x - peakA) - (y - peakB));
                pairs = {pairs.squaresA + x * x, pairs.squaresB + y * y, pairs.products + x * y,
                         pairs.squaredErrors + (y - x) * (y - x),
                         std::max(pairs.largestError, std::abs(y - x))};
            }
            for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
                const cpu::SoftmaxSums own = kernels->sumSoftmaxes(a.data(), b.data(), count);
                QVERIFY(own.referencePeak == peakA && own.variantPeak == peakB);
                QVERIFY(isNear(own.referenceTotal, softmax.referenceTotal, 1e-6));
                QVERIFY(isNear(own.variantTotal, softmax.variantTotal, 1e-6));
                QVERIFY(isNear(own.weightedGap, softmax.weightedGap, 1e-5));
                const cpu::PairSums sums = kernels->sumPairs(a.data(), b.data(), count);
                for (const auto field :
                     {&cpu::PairSums::squaresA, &cpu::PairSums::squaresB, &cpu::PairSums::products,
                      &cpu::PairSums::squaredErrors, &cpu::PairSums::largestError}) {
                    QVERIFY(isNear(sums.*field, pairs.*field, 1e-12));
                }
            }
        }
    }

    void aNaNLogitIsNeverHidden() {
        for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
            for (const int place : {0, 20, 39}) {
                const std::vector<float> sound = randomFloats(40, random_);
                std::vector<float> odd = sound;
                odd[place] = NAN;
                QVERIFY2(std::isnan(kernels->sumSoftmaxes(sound.data(), odd.data(), 40).variantTotal),
                         kernels->name);
            }
        }
    }
};

QTEST_GUILESS_MAIN(DifferenceKernelsTest)
#include "differences_test.moc"
