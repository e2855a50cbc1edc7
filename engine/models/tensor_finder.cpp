#include "models/tensor_finder.h"

#include <algorithm>

namespace qs::models {

using graph::Weight;

const Weight* TensorFinder::peek(const std::string& name) const {
    const auto entry = weights_.find(name);
    return entry == weights_.end() ? nullptr : &entry->second;
}

std::optional<Weight> TensorFinder::find(const std::string& name, int columns, int rows) {
    const Weight* weight = peek(name);
    if (!weight) return std::nullopt;
    if (weight->columns == columns && weight->rows == rows) return *weight;
    return standIn({TensorFault::Kind::Misshapen, name, columns, rows});
}

Weight TensorFinder::require(const std::string& name, int columns, int rows) {
    auto weight = find(name, columns, rows);
    return weight ? std::move(*weight) : standIn({TensorFault::Kind::Missing, name, columns, rows});
}

void TensorFinder::noteUnused(const graph::Graph& graph) {
    std::set<std::string_view> used;
    for (const graph::Node& node : graph.nodes()) {
        for (const Weight& weight : node.weights) used.insert(weight.name);
    }
    for (const auto& entry : weights_) {
        const std::string& name = entry.first;
        const auto covers = [&](const std::string& prefix) { return name.starts_with(prefix); };
        if (!used.contains(name) && std::ranges::none_of(ignored_, covers))
            faults_.push_back({TensorFault::Kind::Unused, name});
    }
}

Weight TensorFinder::standIn(const TensorFault& fault) {
    if (faultyNames_.insert(fault.name).second) faults_.push_back(fault);
    return {fault.name, nullptr, fault.columns, fault.rows};
}

}  // namespace qs::models
