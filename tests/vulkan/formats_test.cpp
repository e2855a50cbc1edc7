#include "cpu/cpu_backend.h"
#include "cpu/dispatch.h"
#include "product_check.h"
#include "vulkan/matmul.h"

using namespace qs;
using namespace qs::test;

class FormatsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{11};
    std::vector<vulkan::DeviceInfo> devices_ = testDevicePaths();
    std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(devices_[0]);
    cpu::CpuBackend cpu_{1, cpu::defaultKernelSet()};

    static void addFormats() {
        QTest::addColumn<quant::Type>("type");
        for (const auto& type : quant::allTypes()) {
            if (vulkan::hasFormat(type)) QTest::newRow(std::string(type.name).c_str()) << type.type;
        }
    }

private slots:
    void hasTheFormatsOfTheCpuAtTheFilesSize() {
        for (const auto& type : quant::allTypes()) {
            QCOMPARE(vulkan::hasFormat(type), cpu_.canMultiply(type));
            const graph::Weight weight = {"w", &type, 1280, 1};
            if (vulkan::hasFormat(type)) QVERIFY(vulkan::packedRowBytes(weight) - weight.rowBytes() < 16);
        }
    }

    void embeds_data() { addFormats(); }
    void embeds() {
        QFETCH(quant::Type, type);
        const RandomMatrix table("w", type, 577, 70, random_);
        vulkan::DeviceInfo device = devices_[0];
        graph::Graph graph;
        graph.add(graph::Embed{table.weight});
        std::vector<graph::BatchToken> tokens = tokenRun(9);
        Floats expected;
        for (graph::BatchToken& token : tokens) {
            token.token = token.position * 23 % 70;
            const Floats row = decodedRow(table.weight, token.token);
            expected.insert(expected.end(), row.begin(), row.end());
        }
        device.features.maxBufferBytes = 64 << 10;
        const auto executor = loadGraph(vulkan::VulkanBackend(device), graph, {9, 1, 9, 9});
        QVERIFY(relativeError(executor->run({tokens}, {}), expected) < 1e-7);
    }

    void multiplies_data() { addFormats(); }
    void multiplies() {
        QFETCH(quant::Type, type);
        for (const auto& [width, rows, tokens] :
             {std::tuple(1, 1, 1), {577, 67, 1}, {1, 19, 10}, {577, 131, 9}, {1280, 33, 25}}) {
            const RandomMatrix matrix("w", type, width, rows, random_);
            const graph::Weight& weight = matrix.weight;
            const Floats input = exactInput(weight.columns, tokens, random_);
            const Floats expected = expectedProduct({weight}, input);
            for (const vulkan::DeviceInfo& device : devices_) {
                QS_VERIFY_PRODUCT(multiply(vulkan::VulkanBackend(device), weight, input), expected, device,
                                  weight, tokens);
            }
        }
    }

    void isAsAccurateAsTheCpu_data() { addFormats(); }
    void isAsAccurateAsTheCpu() {
        QFETCH(quant::Type, type);
        const RandomMatrix matrix("w", type, 512, 64, random_);
        for (const int tokens : {1, 9}) {
            const Floats input = randomFloats(size_t{512} * tokens, random_);
            const Floats expected = expectedProduct({matrix.weight}, input);
            const double ofCpu = relativeError(multiply(cpu_, matrix.weight, input), expected);
            for (const vulkan::DeviceInfo& device : devices_) {
                const double error =
                    relativeError(multiply(vulkan::VulkanBackend(device), matrix.weight, input), expected);
                // The margin is for the order of the sums.
                QVERIFY2(error < ofCpu + 2e-6, describe(device, matrix.weight, tokens, error).c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(FormatsTest)
#include "formats_test.moc"
