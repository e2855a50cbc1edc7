#pragma once

// Matrices to encode, and what encoding loses.

#include <cmath>

#include "cpu/dispatch.h"
#include "encode/encode.h"
#include "support/tiny_model.h"

namespace qs::test {

struct WeightRows {
    size_t columns;
    std::vector<float> weights;
    std::vector<float> importance = {};

    std::vector<uint8_t> encoded(quant::Type type,
                                 const cpu::KernelSet& kernels = cpu::defaultKernelSet()) const {
        std::vector<uint8_t> blocks(quant::info(type).bytesFor(weights.size()));
        encode::encodeRows(kernels, type, weights, columns, importance, blocks.data());
        return blocks;
    }

    WeightRows withoutImportance() const { return {columns, weights}; }

    std::vector<float> decoded(quant::Type type, const std::vector<uint8_t>& blocks) const {
        std::vector<float> values(weights.size());
        quant::info(type).decode(blocks.data(), values.data(), values.size());
        return values;
    }

    /// The squared error as a share of the squared weights, both weighted by any importance.
    double errorOf(quant::Type type, const std::vector<uint8_t>& blocks) const {
        const std::vector<float> values = decoded(type, blocks);
        double errors = 0;
        double squares = 0;
        for (size_t at = 0; at < weights.size(); ++at) {
            const double cost = importance.empty() ? 1 : importance[at % columns];
            const double error = double{values[at]} - weights[at];
            errors += cost * error * error;
            squares += cost * weights[at] * weights[at];
        }
        return errors / squares;
    }
};

/// Weights from Student's t with four degrees of freedom, and importance that spans four powers of ten.
inline WeightRows heavyTailedRows(size_t rows, size_t columns, std::mt19937& random) {
    WeightRows matrix = {columns, randomFloats(rows * columns, random), randomFloats(columns, random)};
    for (float& weight : matrix.weights) {
        // The quantile function, which has a closed form.
        const double root = std::sqrt(1 - std::pow(weight + 0x1p-24, 2));
        weight =
            0.03 * std::copysign(std::sqrt(std::max(0.0, std::cos(std::acos(root) / 3) / root - 1)), weight);
    }
    for (float& importance : matrix.importance)
        importance = std::pow(100.0F, importance * randomUnit(random));
    return matrix;
}

inline std::vector<quant::Type> encodableBlockTypes() {
    std::vector<quant::Type> types;
    for (const quant::TypeInfo& info : quant::allTypes()) {
        if (info.coding && encode::canEncode(info.type)) types.push_back(info.type);
    }
    return types;
}

}  // namespace qs::test
