#include "graph/cost.h"

#include <algorithm>

namespace qs::graph {

TokenCost tokenCost(const Graph& graph) {
    TokenCost cost;
    for (const Node& node : graph.nodes()) {
        if (std::holds_alternative<Embed>(node.op) || std::holds_alternative<NgramEmbed>(node.op)) continue;
        const auto* experts = std::get_if<Experts>(&node.op);
        const auto share = [&](uint64_t all) {
            return experts ? all / experts->count * (graph.width(experts->route) / 2) : all;
        };
        for (const Weight& weight : node.weights) {
            cost.decodeBytes += share(weight.bytes());
            if (node.rows != Rows::Tokens || !(experts || std::holds_alternative<MatMul>(node.op))) continue;
            cost.prefillMultiplyAdds += share(weight.elements());
            if (weight.type->blockSize == 1) cost.floatMultiplyAdds += share(weight.elements());
        }
    }
    return cost;
}

TokenCost attentionCost(const Graph& graph, int depth, CacheTypes cache) {
    TokenCost cost;
    for (const Node& node : graph.nodes()) {
        const auto* op = std::get_if<Attention>(&node.op);
        if (!op) continue;
        const AttentionShape& shape = op->shape;
        const size_t seen = op->window > 0 ? std::min(depth, op->window) : depth;
        cost.decodeBytes += codedBytes(cacheCoding(cache.keys, shape.keySize), seen * shape.kvHeads) +
                            codedBytes(cacheCoding(cache.values, shape.valueSize), seen * shape.kvHeads);
        if (node.rows == Rows::Tokens)
            cost.prefillMultiplyAdds += seen * shape.heads * (shape.keySize + shape.valueSize);
    }
    cost.floatMultiplyAdds = cost.prefillMultiplyAdds;
    return cost;
}

}  // namespace qs::graph
