#pragma once

#include "graph/backend.h"

namespace qs::graph {

/// Of every value and cache.
constexpr size_t alignment = 256;

/// Where everything goes. Loading carries out a plan, so a budget drawn from it is exact.
struct Plan {
    Limits limits;
    std::vector<size_t> valueOffsets = {};  ///< Per node. Values that are never alive together share memory.
    std::vector<size_t> cacheOffsets = {};  ///< Per node, and then the end of the last.
    size_t valueBytes = 0;                  ///< The first part of the scratch memory.
    Footprint footprint = {};
};

Plan makePlan(const Graph& graph, const Limits& limits, const Backend& backend);

}  // namespace qs::graph
