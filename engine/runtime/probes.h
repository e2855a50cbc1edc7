#pragma once

#include <deque>
#include <functional>

#include "graph/graph.h"

namespace qs::runtime {

/// One op of a model by itself, small enough to run in a moment. It is fed made-up rows, one for each token,
/// and has a copy of some of the op's own weights, less any values that only a damaged file has.
struct Probe {
    /// Tokens are below this. It is prime, so that rows repeat at no tile's size.
    static constexpr int vocabulary = 127;

    std::string name;  ///< The op, with all that tells it from the model's others.
    /// One size for each kind of kernel, the largest first.
    std::vector<int> batches = {72, 4, 1};
    graph::Graph graph = {};
    std::deque<std::vector<uint8_t>> storage = {};  ///< What the graph's weights point into.
};

/// What makes a probe for each distinct op. Only those calls touch tensor data, and `graph` must outlive
/// them.
std::vector<std::function<Probe()>> distinctProbes(const graph::Graph& graph);

}  // namespace qs::runtime
