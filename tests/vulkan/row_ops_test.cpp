#include <cmath>

#include "cpu/cpu_backend.h"
#include "cpu/dispatch.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/device.h"
#include "vulkan/vulkan_backend.h"

using namespace qs;
using namespace qs::graph;
using Floats = std::vector<float>;

class RowOpsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{4};
    vulkan::DeviceInfo device_ = test::testDevice();
    std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(device_);

    static Weight vectorOf(const Floats& values) {
        return {"v", &quant::info(quant::Type::F32), static_cast<int>(values.size()), 1,
                reinterpret_cast<const uint8_t*>(values.data())};
    }

    /// The GPU's error against the CPU on random hidden states.
    double errorOf(const Graph& graph, const std::vector<BatchToken>& tokens, float size = 1) {
        const int count = static_cast<int>(tokens.size());
        const Limits limits = {1 << 24, 1, count, count};
        Floats hidden = test::randomFloats(tokens.size() * graph.width(0), random_);
        for (float& value : hidden) value *= size;
        const vulkan::VulkanBackend backend(device_);
        const auto gpu = test::loadGraph(backend, graph, limits);
        const auto cpu = test::loadGraph(cpu::CpuBackend(1, cpu::defaultKernelSet()), graph, limits);
        const std::span<const float> expected = cpu->run({tokens, hidden}, {});
        const std::span<const float> actual = gpu->run({tokens, hidden}, {});
        const bool asPlanned = gpu->allocated() == makePlan(graph, limits, backend).footprint;
        return asPlanned && actual.size() == expected.size() ? test::relativeError(actual, expected)
                                                             : INFINITY;
    }

private slots:
    void normalisesBeyondHalfPrecision() {
        for (const int width : {1, 100, 4099}) {
            const Floats gain = test::randomFloats(width, random_);
            Graph graph;
            graph.add(RmsNorm{graph.hiddenInput(width), vectorOf(gain), 1e10F});
            QVERIFY(errorOf(graph, test::tokenRun(3), 1e6F) < 1e-5);
        }
    }

    void turnsHeadsAccuratelyAtAnyPosition() {
        const Floats gain = test::randomFloats(80, random_);
        const Floats divisors(24, 1.5F);
        RopeAngles angles = {{}, vectorOf(divisors), 1.2F};
        for (int pair = 0; pair < 24; ++pair) angles.frequencies.push_back(std::pow(1e4, -pair / 24.0));
        for (const RopePairs pairs : {RopePairs::Adjacent, RopePairs::Halves}) {
            for (const auto& norm :
                 {std::optional<HeadNorm>(), std::optional(HeadNorm{vectorOf(gain), 1e-6F})}) {
                Graph graph;
                const Value input = graph.hiddenInput(3 * 80);
                graph.add(Rope{input, graph.add(angles), 80, pairs, norm});
                QVERIFY(errorOf(graph, test::tokenRun(5, 16'000'000)) < 1e-5);
            }
        }
    }

    void selectsOutputsFromMoreRowsThanADispatchIsWide() {
        Graph graph;
        graph.add(SelectOutputs{graph.hiddenInput(2)});
        std::vector<BatchToken> tokens = test::tokenRun(70'000);
        tokens[0].output = tokens[500].output = false;
        QCOMPARE(errorOf(graph, tokens), 0.0);
    }
};

QTEST_GUILESS_MAIN(RowOpsTest)
#include "row_ops_test.moc"
