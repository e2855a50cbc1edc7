#pragma once

#include <set>

#include "models/weight_table.h"

namespace qs::models {

/// A way in which a file's tensors differ from those that its family and metadata call for.
struct TensorFault {
    enum class Kind : uint8_t { Missing, Misshapen, Unused };
    Kind kind = Kind::Missing;
    std::string name;
    int columns = 0;  ///< The shape that is called for. The rows are 0 where they are free.
    int rows = 0;
};

/// Looks weights up by name and shape. It notes a fault, and then gives a stand-in of the right shape so that
/// a walk through the model can go on.
class TensorFinder {
public:
    explicit TensorFinder(const WeightTable& weights) : weights_(weights) {}

    /// Whatever its shape; null if it is absent.
    const graph::Weight* peek(const std::string& name) const;
    graph::Weight require(const std::string& name, int columns, int rows);
    /// For tensors that a file may hold though the model has no use for them.
    void ignoreAllUnder(std::string prefix) { ignored_.push_back(std::move(prefix)); }

    /// In the order in which they were met.
    const std::vector<TensorFault>& faults() const { return faults_; }
    /// Adds a fault for each weight that `graph` never reads.
    void noteUnused(const graph::Graph& graph);

private:
    graph::Weight standIn(const TensorFault& fault);

    const WeightTable& weights_;
    std::vector<std::string> ignored_;
    std::vector<TensorFault> faults_;
    std::set<std::string> faultyNames_;
};

}  // namespace qs::models
