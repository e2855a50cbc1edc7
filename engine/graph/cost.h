#pragma once

#include "graph/graph.h"

namespace qs::graph {

/// What one token asks of a graph's weights. Of experts only those that are picked count, and of a table
/// nothing.
struct TokenCost {
    uint64_t decodeBytes = 0;
    uint64_t prefillMultiplyAdds = 0;  ///< Leaves out what only a prompt's last token goes through.
};

TokenCost tokenCost(const Graph& graph);

}  // namespace qs::graph
