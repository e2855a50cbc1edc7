#include "graph/plan.h"

#include <algorithm>
#include <map>

#include "base/arithmetic.h"

namespace qs::graph {
namespace {

/// Gives each value the lowest gap that fits, and frees it after its last reader.
void placeValues(const std::vector<Node>& nodes, Plan& plan) {
    std::vector<size_t> lastReader(nodes.size());
    for (size_t index = 0; index < nodes.size(); ++index) {
        lastReader[index] = index;
        for (const Value input : nodes[index].inputs) lastReader[input] = index;
    }
    struct Occupant {
        size_t end;
        size_t lastReader;
    };
    std::map<size_t, Occupant> alive;
    for (size_t index = 0; index < nodes.size(); ++index) {
        std::erase_if(alive, [=](const auto& entry) { return entry.second.lastReader < index; });
        const size_t rows = plan.limits.rowsOf(nodes[index]);
        const size_t bytes = roundUp(rows * nodes[index].width * sizeof(float), alignment);
        size_t offset = 0;
        for (const auto& [begin, occupant] : alive) {
            if (begin - offset >= bytes) break;
            offset = occupant.end;
        }
        if (bytes > 0) alive[offset] = {offset + bytes, lastReader[index]};
        plan.valueOffsets.push_back(offset);
        plan.valueBytes = std::max(plan.valueBytes, offset + bytes);
    }
}

}  // namespace

Plan makePlan(const Graph& graph, const Limits& limits, const Backend& backend) {
    Plan plan = {.limits = limits, .footprint = backend.overhead(graph, limits)};
    placeValues(graph.nodes(), plan);
    plan.footprint.scratch += plan.valueBytes;
    plan.cacheOffsets = {0};
    for (const Node& node : graph.nodes()) {
        plan.cacheOffsets.push_back(plan.footprint.cache +=
                                    roundUp(backend.cacheBytes(node, limits), alignment));
    }
    return plan;
}

}  // namespace qs::graph
