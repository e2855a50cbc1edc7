#include "cpu/cpu_backend.h"
#include "cpu/dispatch.h"
#include "support/experts_check.h"
#include "support/support.h"

using namespace qs;

class ExpertsTest : public QObject {
    Q_OBJECT

private slots:
    void matchesDefinition() {
        for (const test::ExpertsCase& shape : test::expertsCases) {
            test::ExpertsCheck check(shape, true);
            for (const auto* kernels : cpu::usableKernelSets()) {
                for (const int tokens : {1, 8, 9, 120, 530}) {
                    for (const bool crowded : {false, true}) {
                        const std::string fault = check.fault(cpu::CpuBackend(3, *kernels), tokens, crowded);
                        QVERIFY2(fault.empty(), fmt::format("{}: {}", kernels->name, fault).c_str());
                    }
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(ExpertsTest)
#include "experts_test.moc"
