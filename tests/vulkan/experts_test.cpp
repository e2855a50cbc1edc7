#include "support/experts_check.h"
#include "support/support.h"
#include "vulkan/device.h"
#include "vulkan/vulkan_backend.h"

using namespace qs;
using enum quant::Type;

class ExpertsTest : public QObject {
    Q_OBJECT

    /// So that kernels are compiled once.
    const std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(test::testDevice());

private slots:
    void matchesDefinition() {
        for (const test::ExpertsCase& shape : test::expertsCases) {
            for (const vulkan::DeviceInfo& device : test::testDevicePaths()) {
                test::ExpertsCheck check(shape, device.features.path != vulkan::KernelPath::Float);
                for (const int tokens : {1, 8, 9, 120}) {
                    const std::string fault =
                        check.fault(vulkan::VulkanBackend(device), tokens, tokens % 2 == 0);
                    QVERIFY2(fault.empty(),
                             fmt::format("{}: {}", pathName(device.features.path), fault).c_str());
                }
            }
        }
    }

    void spreadsExpertsOverBuffersAndSubmissions() {
        test::ExpertsCheck check({Q8_0, F16, 256, 256, 9, 2}, false);
        for (const double work : {1.0, 1e11}) {
            vulkan::DeviceInfo device = test::testDevice();
            device.features.maxBufferBytes = 300'000;
            device.features.path = vulkan::KernelPath::Float;
            device.features.submissionWork = work;
            for (const int tokens : {2, 40}) QCOMPARE(check.fault(vulkan::VulkanBackend(device), tokens), "");
        }
    }
};

QTEST_GUILESS_MAIN(ExpertsTest)
#include "experts_test.moc"
