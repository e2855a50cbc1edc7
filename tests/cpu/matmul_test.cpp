#include "cpu/matmul.h"

#include <cmath>

#include "cpu/dispatch.h"
#include "support/guarded_bytes.h"
#include "support/op_bench.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using Floats = std::vector<float>;

namespace {

struct Matrix {
    Matrix(quant::Type type, int columns, int rows, std::mt19937& random)
        : Matrix(type, columns, rows,
                 test::randomWeights(type, static_cast<size_t>(columns) * rows, 0.05F, random)) {}
    Matrix(quant::Type type, int columns, int rows, const std::vector<uint8_t>& content)
        : bytes(content), weight{"w", &quant::info(type), columns, rows, bytes.data()} {}

    /// The plain definition, on decoded weights.
    Floats times(const Floats& input) const {
        const size_t columns = weight.columns;
        Floats decoded(columns * weight.rows);
        weight.type->decode(weight.data, decoded.data(), decoded.size());
        Floats out;
        for (const float* token = input.data(); token < input.data() + input.size(); token += columns) {
            for (const float* row = decoded.data(); row < decoded.data() + decoded.size(); row += columns) {
                double sum = 0;
                for (size_t column = 0; column < columns; ++column)
                    sum += double{row[column]} * token[column];
                out.push_back(static_cast<float>(sum));
            }
        }
        return out;
    }

    test::GuardedBytes bytes;
    graph::Weight weight;
};

/// Input that rounding to bytes leaves unchanged, so that the kernels can be held to float precision.
Floats exactInput(size_t columns, size_t tokens, std::mt19937& random) {
    Floats input(columns * tokens);
    for (size_t first = 0; first < input.size(); first += 32) {
        const float step = std::ldexp(1.0F, static_cast<int>(random() % 5) - 8);
        const size_t count = std::min<size_t>(32, input.size() - first);
        for (size_t index = 0; index < count; ++index)
            input[first + index] = step * (static_cast<int>(random() % 255) - 127);
        input[first + random() % count] = 127 * step;
    }
    return input;
}

Floats multiply(const cpu::KernelSet& kernels, const graph::MatMul& op, const Floats& input,
                cpu::MatMulData data = {}) {
    data.tokens = static_cast<int>(input.size()) / op.linear.weight.columns;
    Floats out(static_cast<size_t>(data.tokens) * op.linear.weight.rows);
    data.input = input.data();
    data.out = out.data();
    test::OpBench bench(kernels, cpu::matMulScratch(op, data.tokens, kernels));
    bench.team.run([&] { cpu::runMatMul(op, data, bench.workspace); });
    return out;
}

}  // namespace

class MatMulTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{7};

private slots:
    void everyWeightTypeHasKernels() {
        for (const auto* kernels : cpu::usableKernelSets()) {
            QStringList without;
            for (const auto& type : quant::allTypes()) {
                if (!cpu::findFormat(*kernels, type.type)) without << std::string(type.name).c_str();
            }
            QCOMPARE(without.join(' '), "Q8_1 Q8_K I8 I16 I32 I64 F64");
        }
    }

    void matchesDefinition_data() {
        QTest::addColumn<uint32_t>("id");
        for (const auto& type : quant::allTypes()) {
            if (!cpu::findFormat(cpu::scalarKernels, type.type)) continue;
            QTest::newRow(std::string(type.name).c_str()) << static_cast<uint32_t>(type.type);
        }
    }

    void matchesDefinition() {
        QFETCH(uint32_t, id);
        const quant::TypeInfo& type = *quant::findType(id);
        for (const auto& [width, rows, tokens] : {std::tuple(1, 1, 1),
                                                  {1, 19, 10},
                                                  {77, 33, 2},
                                                  {577, 47, 8},
                                                  {577, 131, 9},
                                                  {1280, 65, 1},
                                                  {1280, 32, 25}}) {
            const int columns = roundUp<int>(width, type.blockSize);
            const Matrix matrix(type.type, columns, rows, random_);
            const Floats exact = exactInput(columns, tokens, random_);
            const Floats rough = test::randomFloats(exact.size(), random_);
            const Floats expected = matrix.times(exact);
            const graph::MatMul op = {0, {matrix.weight}};
            const Floats scalar = multiply(cpu::scalarKernels, op, rough);
            for (const auto* kernels : cpu::usableKernelSets()) {
                const auto where = fmt::format("{}, {} x {} x {}", kernels->name, columns, rows, tokens);
                QVERIFY2(test::relativeError(multiply(*kernels, op, exact), expected) < 2e-5, where.c_str());
                QVERIFY2(test::relativeError(multiply(*kernels, op, rough), scalar) < 2e-5, where.c_str());
            }
        }
    }

    void largestCodesDoNotSaturate() {
        for (const auto& type : quant::allTypes()) {
            if (type.blockSize == 1 || !cpu::findFormat(cpu::scalarKernels, type.type)) continue;
            // All bits set but for those that would make a scale NaN: codes are as large as they get.
            std::vector<uint8_t> block(type.blockBytes, 0x3B);
            Floats decoded(type.blockSize);
            for (uint8_t& byte : block) {
                byte = 0xFF;
                type.decode(block.data(), decoded.data(), decoded.size());
                if (!std::all_of(decoded.begin(), decoded.end(), [](float w) { return std::abs(w) < 1e9F; }))
                    byte = 0x3B;
            }
            std::vector<uint8_t> row;
            while (row.size() < type.bytesFor(256)) row.insert(row.end(), block.begin(), block.end());
            const Matrix matrix(type.type, 256, 1, row);
            for (const auto* kernels : cpu::usableKernelSets()) {
                for (const size_t tokens : {1, 12}) {
                    const Floats input(256 * tokens, -1.0F);
                    QVERIFY2(test::relativeError(multiply(*kernels, {0, {matrix.weight}}, input),
                                                 matrix.times(input)) < 1e-4,
                             fmt::format("{} {}", kernels->name, type.name).c_str());
                }
            }
        }
    }

    void appliesBiasGateAndResidual() {
        constexpr int columns = 96;
        constexpr int rows = 37;
        const Matrix up(quant::Type::Q4_0, columns, rows, random_);
        const Matrix gate(quant::Type::F16, columns, rows, random_);
        const Floats bias = test::randomFloats(rows, random_);
        const Floats gateBias = test::randomFloats(rows, random_);
        // The largest batch takes two passes, of which the second is small.
        for (const int tokens : {1, 11, 519}) {
            const Floats input = exactInput(columns, tokens, random_);
            const Floats residual = test::randomFloats(static_cast<size_t>(tokens) * rows, random_);
            Floats expected = up.times(input);
            const Floats gates = gate.times(input);
            for (size_t at = 0; at < expected.size(); ++at) {
                const float x = gates[at] + gateBias[at % rows];
                expected[at] = (expected[at] + bias[at % rows]) * x / (1 + std::exp(-x)) + residual[at];
            }
            for (const auto* kernels : cpu::usableKernelSets()) {
                const Floats out =
                    multiply(*kernels, {0, {up.weight}, graph::Linear{gate.weight}}, input,
                             {nullptr, bias.data(), gateBias.data(), residual.data(), nullptr, 0});
                QVERIFY2(test::relativeError(out, expected) < 2e-5, kernels->name);
            }
        }
    }

    void oneNanInTheInputReachesTheOutput() {
        const Matrix matrix(quant::Type::Q4_K, 256, 4, random_);
        for (const auto* kernels : cpu::usableKernelSets()) {
            for (const size_t at : {0, 21, 255}) {
                Floats input = test::randomFloats(256, random_);
                input[at] = NAN;
                QVERIFY2(std::isnan(multiply(*kernels, {0, {matrix.weight}}, input)[0]), kernels->name);
            }
        }
    }
};

QTEST_GUILESS_MAIN(MatMulTest)
#include "matmul_test.moc"
