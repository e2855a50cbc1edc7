#include "product_check.h"
#include "vulkan/matmul_shapes.h"

using namespace qs;
using namespace qs::test;
using quant::Type;
using vulkan::DeviceInfo;
using vulkan::VulkanBackend;

class MatMulTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{12};
    std::vector<DeviceInfo> devices_ = testDevicePaths();
    std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(devices_[0]);

    void checkPlain(const graph::Weight& weight, int tokens, const std::vector<DeviceInfo>& devices) {
        const Floats input = exactInput(weight.columns, tokens, random_);
        const Floats expected = expectedProduct({weight}, input);
        for (const DeviceInfo& device : devices)
            QS_VERIFY_PRODUCT(multiply(VulkanBackend(device), weight, input), expected, device, weight,
                              tokens);
    }

    /// With biases, a gate and a residual.
    void checkFused(Type gateType, int columns, int rows, int tokens,
                    const std::vector<DeviceInfo>& devices) {
        const RandomMatrix up("up", Type::Q4_0, columns, rows, random_);
        const RandomMatrix gate("gate", gateType, columns, rows, random_);
        const RandomMatrix bias("bias", Type::F32, rows, 1, random_);
        const RandomMatrix gateBias("gateBias", Type::F16, rows, 1, random_);
        const RandomMatrix residual("residual", Type::F32, rows, tokens, random_);
        graph::Graph graph;
        const graph::Value hidden = graph.hiddenInput(columns);
        graph.add(graph::MatMul{hidden,
                                {up.weight, bias.weight},
                                graph::Linear{gate.weight, gateBias.weight},
                                graph.add(graph::Embed{residual.weight})});

        const Floats input = exactInput(columns, tokens, random_);
        Floats expected = expectedProduct({up.weight, bias.weight}, input);
        const Floats gates = expectedProduct({gate.weight, gateBias.weight}, input);
        for (size_t token = 0, at = 0; at < expected.size(); ++token) {
            for (const float added : decodedRow(residual.weight, token)) {
                expected[at] = expected[at] * gates[at] / (1 + std::exp(-gates[at])) + added;
                ++at;
            }
        }
        for (const DeviceInfo& device : devices)
            QS_VERIFY_PRODUCT(runGraph(VulkanBackend(device), graph, input), expected, device, up.weight,
                              tokens);
    }

private slots:
    void appliesBiasGateAndResidual() {
        for (const Type gateType : {Type::Q4_0, Type::F16}) {
            for (const int columns : {96, 1120}) {
                for (const int tokens : {1, 3, 43}) checkFused(gateType, columns, 137, tokens, devices_);
            }
        }
    }

    void splitsWeightsOverBuffersAndDispatches() {
        std::vector<DeviceInfo> devices = devices_;
        for (DeviceInfo& device : devices) {
            device.features.maxBufferBytes = 200'000;
            device.features.submissionWork = 1e5;
        }
        for (const Type gateType : {Type::Q4_0, Type::F16}) {
            for (const int tokens : {1, 11}) checkFused(gateType, 1056, 701, tokens, devices);
        }
    }

    void smallBatchesGiveTheBitsOfSingleTokens() {
        // Too wide to be staged at once.
        const RandomMatrix matrix("w", Type::Q4_0, 8800, 21, random_);
        checkPlain(matrix.weight, 7, devices_);
        const Floats input = randomFloats(size_t{8800} * 7, random_);
        for (const DeviceInfo& device : devices_) {
            const VulkanBackend backend(device);
            const Floats together = multiply(backend, matrix.weight, input);
            QCOMPARE(multiply(backend, matrix.weight, {input.end() - 8800, input.end()}),
                     Floats(together.end() - 21, together.end()));
        }
    }

    void fillsTheLargestTiles() {
        const RandomMatrix matrix("w", Type::Q4_0, 96, 8200, random_);
        checkPlain(matrix.weight, 131, devices_);
    }

    void takesMoreRowsThanADispatch() {
        const RandomMatrix matrix("w", Type::Q4_0, 32, vulkan::mostProductRows + 77, random_);
        checkPlain(matrix.weight, 1, devices_);
    }

    void takesATensorAbove128MiB() {
        // Rows repeat with a period that no split shares.
        constexpr int period = 37;
        constexpr int repeats = 223;
        const RandomMatrix pattern("w", Type::F32, 4096, period, random_);
        const Floats input = randomFloats(4096, random_);
        const Floats once = expectedProduct({pattern.weight}, input);
        std::vector<uint8_t> bytes;
        Floats expected;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            bytes.insert(bytes.end(), pattern.bytes.begin(), pattern.bytes.end());
            expected.insert(expected.end(), once.begin(), once.end());
        }
        const graph::Weight weight = {"w", pattern.weight.type, 4096, period * repeats, bytes.data()};
        QVERIFY(weight.bytes() > 128 << 20);
        QS_VERIFY_PRODUCT(multiply(VulkanBackend(devices_[0]), weight, input), expected, devices_[0], weight,
                          1);
    }

    void keepsToTheSmallestLimits() {
        std::vector<DeviceInfo> devices = devices_;
        for (DeviceInfo& device : devices) {
            device.features.sharedBytes = 16 << 10;
            device.features.maxWorkgroupSize = 128;
        }
        const RandomMatrix matrix("w", Type::IQ2_S, 1280, 75, random_);
        for (const int tokens : {2, 40}) checkPlain(matrix.weight, tokens, devices);
    }

    void reusesTheInputOnlyInTheFormItHas() {
        // Each product adds to the one before, and the F32 one puts its partial sums where the input was.
        const RandomMatrix first("first", Type::Q4_0, 1056, 40, random_);
        const RandomMatrix halves("halves", Type::F16, 1056, 40, random_);
        const RandomMatrix floats("floats", Type::F32, 1056, 40, random_);
        const Floats input = exactInput(1056, 12, random_);
        graph::Graph graph;
        graph::MatMul op = {graph.hiddenInput(1056), {}};
        Floats expected(size_t{40} * 12);
        for (const RandomMatrix* matrix : {&first, &first, &halves, &first, &floats, &first}) {
            op.linear = {matrix->weight};
            op.residual = graph.add(op);
            const Floats added = expectedProduct(op.linear, input);
            std::transform(added.begin(), added.end(), expected.begin(), expected.begin(), std::plus());
        }
        for (const DeviceInfo& device : devices_)
            QS_VERIFY_PRODUCT(runGraph(VulkanBackend(device), graph, input), expected, device, first.weight,
                              12);
    }

    void keepsHugeAndTinyActivations_data() {
        QTest::addColumn<Type>("type");
        QTest::addColumn<int>("tokens");
        for (const Type type : {Type::Q4_0, Type::F16}) {
            for (const int tokens : {4, 12})
                QTest::addRow("%s, %d", std::string(quant::info(type).name).c_str(), tokens)
                    << type << tokens;
        }
    }

    void keepsHugeAndTinyActivations() {
        QFETCH(Type, type);
        QFETCH(int, tokens);
        const RandomMatrix matrix("w", type, 576, 40, random_);
        const auto scaled = [&](Floats values, int direction) {
            const size_t width = values.size() / tokens;
            const std::array exponents = {20, -40, 100, 0};
            for (size_t at = 0; at < values.size(); ++at)
                values[at] = std::ldexp(values[at], direction * exponents[at / width % 4]);
            return values;
        };
        const Floats input = exactInput(576, tokens, random_);
        for (const DeviceInfo& device : devices_) {
            QS_VERIFY_PRODUCT(scaled(multiply(VulkanBackend(device), matrix.weight, scaled(input, 1)), -1),
                              expectedProduct({matrix.weight}, input), device, matrix.weight, tokens);
        }
    }

    void nanReachesTheOutputOfItsTokenOnly_data() { keepsHugeAndTinyActivations_data(); }
    void nanReachesTheOutputOfItsTokenOnly() {
        QFETCH(Type, type);
        QFETCH(int, tokens);
        const RandomMatrix matrix("w", type, 96, 5, random_);
        Floats input = randomFloats(size_t{96} * tokens, random_);
        std::fill_n(input.begin(), 96, 0);
        input[96] = input[3 * 96 + 95] = NAN;
        for (const DeviceInfo& device : devices_) {
            const Floats out = multiply(VulkanBackend(device), matrix.weight, input);
            QCOMPARE(out[0], 0);
            for (size_t at = 0; at < out.size(); ++at)
                QCOMPARE(std::isnan(out[at]), at / 5 == 1 || at / 5 == 3);
        }
    }
};

QTEST_GUILESS_MAIN(MatMulTest)
#include "matmul_test.moc"
