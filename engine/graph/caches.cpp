#include "graph/caches.h"

#include "base/arithmetic.h"

namespace qs::graph {

int cachedPositions(const Attention& op, const Limits& limits) {
    const int64_t needed = op.window > 0 ? int64_t{op.window} + limits.batch : limits.context;
    return roundUp(static_cast<int>(std::min<int64_t>(needed, limits.context)), cacheTile);
}

const Attention* cachingAttention(const Node& node) {
    const auto* op = std::get_if<Attention>(&node.op);
    return op && !op->cacheOwner ? op : nullptr;
}

size_t stateFloats(const Node& node) {
    if (const auto* op = std::get_if<Convolution>(&node.op))
        return static_cast<size_t>(node.width) * op->history();
    if (const auto* op = std::get_if<NgramEmbed>(&node.op)) return op->multipliers.size() - 1;
    if (const auto* op = std::get_if<DeltaRule>(&node.op))
        return static_cast<size_t>(node.width) * op->headSize;
    return 0;
}

size_t keptFloats(const Node& node, int positions) {
    const auto* op = std::get_if<PickBlocks>(&node.op);
    // A block's key, and then its tokens' keys.
    return op ? op->norm.gain.elements() * (op->blockSize + 1) * divideUp(positions, op->blockSize)
              : stateFloats(node);
}

void Recall::limitTo(const Recall& other) {
    wholeUpTo = std::min(wholeUpTo, other.wholeUpTo);
    steps = std::min(steps, other.steps);
}

Recall recallOf(const Node& node, const Limits& limits) {
    if (stateFloats(node) > 0) return {0, 0};
    const Attention* op = cachingAttention(node);
    if (!op) return {};
    const int positions = cachedPositions(*op, limits);
    return positions < limits.context ? Recall{positions, positions - op->window} : Recall();
}

std::vector<Value> nodesHolding(CachePart part, const Graph& graph, const Limits& limits) {
    std::vector<Value> holders;
    for (Value index = 0; part.positions > 0 && index < std::ssize(graph.nodes()); ++index) {
        const Node& node = graph.nodes()[index];
        if (recallOf(node, limits).isFleeting() ||
            (!part.onlyFleeting && (cachingAttention(node) || keptFloats(node, part.positions) > 0)))
            holders.push_back(index);
    }
    return holders;
}

}  // namespace qs::graph
