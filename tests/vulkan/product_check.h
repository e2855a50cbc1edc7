#pragma once

// Runs products on a backend and compares them with their definition in double precision.

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/arithmetic.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "vulkan/device.h"
#include "vulkan/vulkan_backend.h"

namespace qs::test {

using Floats = std::vector<float>;

struct RandomMatrix {
    /// The width is rounded up to whole blocks.
    RandomMatrix(const std::string& name, quant::Type type, int width, int rows, std::mt19937& random)
        : weight{name, &quant::info(type), roundUp<int>(width, quant::info(type).blockSize), rows} {
        bytes = randomWeights(type, static_cast<size_t>(weight.columns) * rows, 0.05F, random);
        weight.data = bytes.data();
    }
    RandomMatrix(const RandomMatrix&) = delete;

    graph::Weight weight;
    std::vector<uint8_t> bytes;
};

inline Floats decodedRow(const graph::Weight& weight, size_t row) {
    Floats values(weight.columns);
    weight.type->decode(weight.data + row * weight.rowBytes(), values.data(), values.size());
    return values;
}

inline Floats expectedProduct(const graph::Linear& linear, const Floats& input) {
    const size_t columns = linear.weight.columns;
    const size_t rows = linear.weight.rows;
    const Floats bias = linear.bias ? decodedRow(*linear.bias, 0) : Floats(rows);
    Floats out(input.size() / columns * rows);
    for (size_t row = 0; row < rows; ++row) {
        const Floats weights = decodedRow(linear.weight, row);
        for (size_t token = 0; token < input.size() / columns; ++token) {
            double sum = bias[row];
            for (size_t at = 0; at < columns; ++at) sum += double{weights[at]} * input[token * columns + at];
            out[token * rows + row] = static_cast<float>(sum);
        }
    }
    return out;
}

/// Input that rounding to bytes or halves leaves unchanged, so that kernels can be held to float precision.
inline Floats exactInput(size_t columns, size_t tokens, std::mt19937& random) {
    Floats input(columns * tokens);
    for (size_t first = 0; first < input.size(); first += 32) {
        const float step = std::ldexp(1.0F, static_cast<int>(random() % 5) - 8);
        const size_t count = std::min<size_t>(32, input.size() - first);
        for (size_t index = 0; index < count; ++index)
            input[first + index] = step * static_cast<float>(static_cast<int>(random() % 255) - 127);
        input[first + random() % count] = 127 * step;
    }
    return input;
}

/// Runs a graph that starts from hidden states. Token i has the id i.
inline Floats runGraph(const graph::Backend& backend, const graph::Graph& graph, const Floats& input) {
    const int count = static_cast<int>(input.size()) / graph.width(0);
    std::vector<graph::BatchToken> tokens = tokenRun(count);
    for (graph::BatchToken& token : tokens) token.token = token.position;
    const auto executor = loadGraph(backend, graph, {count, 1, count, count});
    const std::span<const float> out = executor->run({tokens, input}, {});
    return {out.begin(), out.end()};
}

inline Floats multiply(const graph::Backend& backend, const graph::Weight& weight, const Floats& input) {
    graph::Graph graph;
    graph.add(graph::MatMul{graph.hiddenInput(weight.columns), {weight}});
    return runGraph(backend, graph, input);
}

/// For exact input. Cooperative matrices take the weights of block formats rounded to 11 bits.
inline double toleranceOf(const vulkan::DeviceInfo& device, const graph::Weight& weight, int tokens) {
    const bool cooperative = device.features.path == vulkan::KernelPath::CooperativeMatrix && tokens > 8;
    return cooperative && weight.type->coding ? 0x1p-11 : 2e-5;
}

inline std::string describe(const vulkan::DeviceInfo& device, const graph::Weight& weight, int tokens,
                            double error) {
    return fmt::format("{}, {} {} x {} x {}: error {}", vulkan::pathName(device.features.path),
                       weight.type->name, weight.columns, weight.rows, tokens, error);
}

}  // namespace qs::test

#define QS_VERIFY_PRODUCT(actual, expected, device, weight, tokens)          \
    do {                                                                     \
        const double error = qs::test::relativeError(actual, expected);      \
        QVERIFY2(error < qs::test::toleranceOf(device, weight, tokens),      \
                 qs::test::describe(device, weight, tokens, error).c_str()); \
    } while (false)
