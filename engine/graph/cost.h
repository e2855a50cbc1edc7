#pragma once

#include "graph/cache_types.h"
#include "graph/graph.h"

namespace qs::graph {

/// What one token asks of a graph's weights. Of experts only those that are picked count, and of a table
/// nothing.
struct TokenCost {
    uint64_t decodeBytes = 0;
    uint64_t prefillMultiplyAdds = 0;  ///< Leaves out what only a prompt's last token goes through.
    uint64_t floatMultiplyAdds = 0;    ///< The part of those that is done in floats.
};

TokenCost tokenCost(const Graph& graph);

/// What attending to `depth` earlier tokens adds to that.
TokenCost attentionCost(const Graph& graph, int depth, CacheTypes cache);

}  // namespace qs::graph
