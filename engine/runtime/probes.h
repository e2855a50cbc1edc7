#pragma once

#include <deque>

#include "graph/graph.h"

namespace qs::runtime {

/// One op of a model by itself, small enough to run in a moment. It is fed made-up rows, one for each token.
struct Probe {
    /// Tokens are below this.
    static constexpr int vocabulary = 128;

    std::string name;  ///< The op, with all that tells it from the model's others.
    graph::Graph graph;
    std::deque<std::vector<uint8_t>> storage;  ///< What the graph's weights point into.
};

/// Nodes of the same name run the same kernels. Touches no tensor data.
std::string probeName(const graph::Graph& graph, const graph::Node& node);

/// On a copy of some of the node's own weights, less any values that only a damaged file has.
Probe makeProbe(const graph::Graph& graph, const graph::Node& node);

}  // namespace qs::runtime
