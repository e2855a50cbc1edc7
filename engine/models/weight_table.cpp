#include "models/weight_table.h"

#include <set>

#include "base/error.h"
#include "gguf/layout.h"

namespace qs::models {
namespace {

constexpr uint64_t maxSide = 1 << 24;

}  // namespace

bool isBesideTheModel(const gguf::Tensor& tensor) {
    return tensor.name.starts_with("v.") || tensor.name.starts_with("a.") || tensor.name.starts_with("mm.");
}

WeightTable weightsOf(const gguf::File& file) {
    WeightTable table = shapesOf(file);
    for (auto& [name, weight] : table) {
        if (weight.rows == 0)
            throw Error("Tensor {} is empty, or has more than {} rows or columns.", name, maxSide);
        weight.data = file.data(*file.find(name)).data();
    }
    return table;
}

WeightTable shapesOf(const gguf::File& file) {
    WeightTable table;
    for (const gguf::Tensor& tensor : file.tensors()) {
        if (isBesideTheModel(tensor)) continue;
        uint64_t columns = gguf::rowLength(tensor.shape);
        uint64_t rows = columns == 0 ? 0 : tensor.elements() / columns;
        if (rows == 0 || rows > maxSide || columns > maxSide) columns = rows = 0;
        table.insert(
            {tensor.name, {tensor.name, tensor.type, static_cast<int>(columns), static_cast<int>(rows)}});
    }
    return table;
}

std::vector<std::string> unusedWeights(const WeightTable& weights, const graph::Graph& graph) {
    std::set<std::string_view> used;
    for (const graph::Node& node : graph.nodes()) {
        for (const graph::Weight& weight : node.weights) used.insert(weight.name);
    }
    std::vector<std::string> unused;
    for (const auto& [name, weight] : weights) {
        if (!used.contains(name)) unused.push_back(name);
    }
    return unused;
}

}  // namespace qs::models
