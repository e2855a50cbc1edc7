#include "convert/blueprint.h"

#include <fmt/format.h>

#include <numeric>

#include "base/error.h"

namespace qs::convert {

uint32_t readSize(const Field& field, uint32_t fallback, uint32_t highest) {
    return field.present() || fallback == 0 ? static_cast<uint32_t>(field.integer(1, highest)) : fallback;
}

Block Block::layer(Blueprint& blueprint, uint32_t index) {
    return {blueprint, fmt::format("model.layers.{}.", index), fmt::format("blk.{}.", index)};
}

Piece Block::take(const std::string& source, const Shape& shape, Shuffle rowOrder) const {
    auto found = blueprint.unclaimed.extract(from + source);
    if (!found) throw Error("The weights lack the tensor {}, which config.json calls for.", from + source);
    SourceTensor& tensor = found.mapped();
    if (tensor.shape != shape) {
        throw Error("The tensor {} has the shape [{}], but config.json calls for [{}].", tensor.name,
                    fmt::to_string(fmt::join(tensor.shape, ", ")), fmt::to_string(fmt::join(shape, ", ")));
    }
    const uint64_t rows = shape.size() == 1
                              ? shape[0]
                              : std::reduce(shape.begin(), shape.end() - 1, uint64_t{1}, std::multiplies());
    return {std::move(tensor), 0, rows, rowOrder};
}

TensorRule& Block::add(const std::string& target, Shape shape, std::vector<Piece> pieces) const {
    return blueprint.tensors.emplace_back(TensorRule{to + target, std::move(shape), std::move(pieces)});
}

TensorRule& Block::weight(const std::string& source, const std::string& target, const Shape& shape,
                          Shuffle rowOrder) const {
    return add(target + ".weight", shape, {take(source + ".weight", shape, rowOrder)});
}

void Block::linear(const std::string& source, const std::string& target, const Shape& shape, bool hasBias,
                   Shuffle rowOrder) const {
    weight(source, target, shape, rowOrder);
    if (hasBias) add(target + ".bias", {shape[0]}, {take(source + ".bias", {shape[0]}, rowOrder)});
}

void Block::norm(const std::string& source, const std::string& target, uint64_t size, float factor) const {
    TensorRule& rule = weight(source, target, {size});
    const float offset = blueprint.normOffset;
    if (offset != 0 || factor != 1) rule.adjust = [=](float stored) { return (stored + offset) * factor; };
}

}  // namespace qs::convert
