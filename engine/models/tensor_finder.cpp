#include "models/tensor_finder.h"

#include <algorithm>

namespace qs::models {

using graph::Weight;

const Weight* TensorFinder::peek(const std::string& name) const {
    const auto entry = weights_.find(name);
    return entry == weights_.end() ? nullptr : &entry->second;
}

Weight TensorFinder::require(const std::string& name, int columns, int rows) {
    const Weight* weight = peek(name);
    if (weight && weight->columns == columns && weight->rows == rows) return *weight;
    return standIn({weight ? TensorFault::Kind::Misshapen : TensorFault::Kind::Missing, name, columns, rows});
}

void TensorFinder::noteUnused(const graph::Graph& graph) {
    const auto used = graph.weightNames();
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
