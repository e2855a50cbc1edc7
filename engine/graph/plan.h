#pragma once

#include "graph/backend.h"

namespace qs::graph {

/// Where everything goes. Loading carries out a plan, so a budget drawn from it is exact.
struct Plan {
    Limits limits;
    std::vector<size_t> valueOffsets = {};  ///< Per node. Values that are never alive together share memory.
    std::vector<size_t> cacheOffsets = {};  ///< Per node.

    size_t weightBytes = 0;  ///< Read from the mapping, not allocated.
    size_t cacheBytes = 0;
    size_t valueBytes = 0;
    size_t workspaceBytes = 0;

    size_t scratchBytes() const { return valueBytes + workspaceBytes; }
    size_t privateBytes() const { return cacheBytes + scratchBytes(); }
};

Plan makePlan(const Graph& graph, const Limits& limits, const Backend& backend);

}  // namespace qs::graph
