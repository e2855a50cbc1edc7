#include "graph/graph.h"

#include <stdexcept>

namespace qs::graph {
namespace {

/// Files are checked before a graph is built, so a mismatch here is a mistake in a model family.
void requireFit(bool fits, const std::string& what) {
    if (!fits) throw std::logic_error("Graph shapes do not fit at " + what);
}

}  // namespace

Vectors<const Weight> vectorsOf(const Node& node) {
    const auto address = [](const std::optional<Weight>& weight) { return weight ? &*weight : nullptr; };
    if (const auto* op = std::get_if<RmsNorm>(&node.op)) return {&op->gain};
    if (const auto* op = std::get_if<Rope>(&node.op)) return {op->norm ? &op->norm->gain : nullptr};
    if (const auto* op = std::get_if<RopeAngles>(&node.op)) return {address(op->divisors)};
    if (const auto* op = std::get_if<MatMul>(&node.op)) {
        return {address(op->linear.bias), op->gate ? address(op->gate->bias) : nullptr};
    }
    return {};
}

Value Graph::hiddenInput(int width) {
    return append(HiddenInput{}, width, {}, {});
}

Value Graph::add(const Embed& op) {
    return append(op, op.table.columns, {}, {op.table});
}

Value Graph::add(const RmsNorm& op) {
    requireFit(width(op.input) == op.gain.columns, op.gain.name);
    return append(op, width(op.input), {op.input}, {op.gain});
}

Value Graph::add(const MatMul& op) {
    const int rows = op.linear.weight.rows;
    std::vector<std::optional<Weight>> weights;
    for (const auto& part : {std::optional(op.linear), op.gate}) {
        if (!part) continue;
        requireFit(part->weight.columns == width(op.input) && part->weight.rows == rows &&
                       (!part->bias || part->bias->columns == rows) &&
                       (!op.residual || width(*op.residual) == rows),
                   part->weight.name);
        weights.insert(weights.end(), {part->weight, part->bias});
    }
    std::vector inputs = {op.input};
    if (op.residual) inputs.push_back(*op.residual);
    return append(op, rows, std::move(inputs), weights);
}

Value Graph::add(const RopeAngles& op) {
    return append(op, 2 * static_cast<int>(op.frequencies.size()), {}, {op.divisors});
}

Value Graph::add(const Rope& op) {
    requireFit(width(op.input) % op.headSize == 0 && width(op.angles) <= op.headSize, "RoPE");
    requireFit(!op.norm || op.norm->gain.columns == op.headSize, "a head's norm");
    return append(op, width(op.input), {op.input, op.angles},
                  {op.norm ? std::optional(op.norm->gain) : std::nullopt});
}

Value Graph::add(const Attention& op) {
    const AttentionShape& shape = op.shape;
    requireFit(width(op.queries) == shape.heads * shape.keySize &&
                   width(op.keys) == shape.kvHeads * shape.keySize &&
                   width(op.values) == shape.kvHeads * shape.valueSize && shape.heads % shape.kvHeads == 0,
               "attention");
    return append(op, shape.heads * shape.valueSize, {op.queries, op.keys, op.values}, {});
}

Value Graph::add(const SelectOutputs& op) {
    const Value selected = append(op, width(op.input), {op.input}, {});
    nodes_.back().rows = Rows::Outputs;
    return selected;
}

Value Graph::append(Op op, int width, std::vector<Value> inputs,
                    const std::vector<std::optional<Weight>>& weights) {
    const Rows rows = inputs.empty() ? Rows::Tokens : nodes_[inputs.front()].rows;
    for (const Value input : inputs) requireFit(nodes_[input].rows == rows, "a mix of tokens and outputs");
    Node& node = nodes_.emplace_back(Node{std::move(op), std::move(inputs), {}, width, rows, layer_});
    for (const auto& weight : weights) {
        if (weight) node.weights.push_back(*weight);
    }
    return static_cast<Value>(nodes_.size() - 1);
}

}  // namespace qs::graph
