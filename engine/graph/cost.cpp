#include "graph/cost.h"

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
            if (node.rows == Rows::Tokens && (experts || std::holds_alternative<MatMul>(node.op)))
                cost.prefillMultiplyAdds += share(weight.elements());
        }
    }
    return cost;
}

}  // namespace qs::graph
