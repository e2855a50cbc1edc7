#include "graph/graph.h"

#include <stdexcept>

#include "base/arithmetic.h"

namespace qs::graph {
namespace {

/// Files are checked before a graph is built, so a mismatch here is a mistake in a model family.
void requireFit(bool fits, const std::string& what) {
    if (!fits) throw std::logic_error("Graph shapes do not fit at " + what);
}

}  // namespace

std::string_view opName(const Node& node) {
    constexpr std::array names = {
        "hidden_input", "elsewhere",   "embed",      "ngram_embed",   "rms_norm", "clip",
        "combine",      "fold",        "dots",       "softmax",       "columns",  "join",
        "matmul",       "route",       "experts",    "rope_angles",   "rope",     "pick_blocks",
        "attention",    "convolution", "delta_rule", "select_outputs"};
    static_assert(names.size() == std::variant_size_v<Op>);
    return names[node.op.index()];
}

Vectors<const Weight> vectorsOf(const Node& node) {
    const auto address = [](const std::optional<Weight>& weight) { return weight ? &*weight : nullptr; };
    if (const auto* op = std::get_if<RmsNorm>(&node.op)) return {address(op->gain)};
    if (const auto* op = std::get_if<Clip>(&node.op)) return {address(op->gain)};
    if (const auto* op = std::get_if<PickBlocks>(&node.op)) return {&op->norm.gain};
    if (const auto* op = std::get_if<Combine>(&node.op)) return {address(op->factor)};
    if (const auto* op = std::get_if<Rope>(&node.op)) return {op->norm ? &op->norm->gain : nullptr};
    if (const auto* op = std::get_if<RopeAngles>(&node.op))
        return {address(op->divisors), address(op->longDivisors)};
    if (const auto* op = std::get_if<MatMul>(&node.op)) {
        return {address(op->linear.bias), op->gate ? address(op->gate->bias) : nullptr};
    }
    if (const auto* op = std::get_if<Route>(&node.op))
        return {address(op->preferences), address(op->factors)};
    if (const auto* op = std::get_if<Experts>(&node.op))
        return {address(op->up.bias), address(op->gate.bias), address(op->down.bias)};
    if (const auto* op = std::get_if<Attention>(&node.op)) return {address(op->sinks)};
    if (const auto* op = std::get_if<Convolution>(&node.op)) return {&op->taps};
    if (const auto* op = std::get_if<DeltaRule>(&node.op)) return {&op->rates, &op->timeBias};
    return {};
}

void decodeVector(const Node& node, const Weight& vector, float* out) {
    vector.type->decode(vector.data, out, vector.elements());
    if (!std::holds_alternative<Convolution>(node.op)) return;
    const std::vector<float> byRows(out, out + vector.elements());
    for (size_t index = 0; index < byRows.size(); ++index)
        out[index % vector.columns * vector.rows + index / vector.columns] = byRows[index];
}

std::set<std::string_view> Graph::weightNames() const {
    std::set<std::string_view> names;
    for (const Node& node : nodes_) {
        for (const Weight& weight : node.weights) names.insert(weight.name);
    }
    return names;
}

Value Graph::hiddenInput(int width) {
    return append(HiddenInput{}, width, {}, {});
}

Value Graph::add(const Embed& op) {
    return append(op, op.table.columns, {}, {op.table});
}

Value Graph::add(const RmsNorm& op) {
    const int size = op.headSize > 0 ? op.headSize : width(op.input);
    requireFit(width(op.input) % size == 0 &&
                   (!op.gain || op.gain->columns == size || op.gain->columns == width(op.input)) &&
                   width(op.residual.value_or(op.input)) == width(op.input),
               "a norm");
    return append(op, width(op.input), {op.input, op.residual}, {op.gain});
}

Value Graph::add(const NgramEmbed& op) {
    return append(op, op.table.columns * static_cast<int>(op.heads.size()), {}, {op.table});
}

Value Graph::add(const Clip& op) {
    requireFit(width(op.input) % op.headSize == 0 &&
                   (!op.gain || op.gain->elements() == static_cast<size_t>(width(op.input))),
               "a clip");
    return append(op, width(op.input), {op.input}, {op.gain});
}

Value Graph::add(const Combine& op) {
    const int all = op.repeats * width(op.input);
    const int gates = op.gate ? width(*op.gate) : all;
    // A gate for a whole part must act as a factor, on a part of one copy.
    const bool gatesParts =
        all % gates == 0 && width(op.input) % (all / gates) == 0 && op.activation != Activation::ClampedSilu;
    requireFit((gates == all || gatesParts) && (!op.residual || width(*op.residual) == all), "a combination");
    return append(op, all, {op.input, op.gate, op.residual}, {op.factor});
}

Value Graph::add(const Fold& op) {
    requireFit(width(op.input) % op.parts == 0, "a fold");
    return append(op, width(op.input) / op.parts, {op.input}, {});
}

Value Graph::add(const Dots& op) {
    requireFit(width(op.left) == width(op.right) && width(op.left) % op.headSize == 0, "dot products");
    return append(op, width(op.left) / op.headSize, {op.left, op.right}, {});
}

Value Graph::add(const Softmax& op) {
    return append(op, width(op.input), {op.input}, {});
}

Value Graph::add(const Columns& op) {
    requireFit(width(op.input) % op.period == 0 && op.first + op.count <= op.period, "a choice of columns");
    return append(op, width(op.input) / op.period * op.count, {op.input}, {});
}

Value Graph::add(const Join& op) {
    return append(op, width(op.left) + width(op.right), {op.left, op.right}, {});
}

Value Graph::add(const MatMul& op) {
    const int rows = op.linear.weight.rows;
    std::vector<std::optional<Weight>> weights;
    for (const auto& part : {std::optional(op.linear), op.gate}) {
        if (!part) continue;
        requireFit(op.heads * part->weight.columns == width(op.input) && part->weight.rows == rows &&
                       (!part->bias || part->bias->columns == rows) &&
                       (!op.residual || width(*op.residual) == op.heads * rows),
                   part->weight.name);
        weights.insert(weights.end(), {part->weight, part->bias});
    }
    return append(op, op.heads * rows, {op.input, op.residual}, weights);
}

Value Graph::add(const Route& op) {
    requireFit(op.used <= width(op.scores), "a route");
    return append(op, 2 * op.used, {op.scores}, {op.preferences, op.factors});
}

Value Graph::add(const Experts& op) {
    const int size = width(op.input);
    for (const Stack* stack : {&op.up, &op.gate}) {
        requireFit(stack->weight.columns == size && stack->firstRow + op.size <= op.rowsPerExpert(*stack),
                   stack->weight.name);
    }
    requireFit(op.down.weight.columns == op.size && op.rowsPerExpert(op.down) == size &&
                   width(op.residual.value_or(op.input)) == size,
               op.down.weight.name);
    const bool fused = op.gate.weight.name == op.up.weight.name;
    return append(op, size, {op.input, op.route, op.residual},
                  {op.up.weight, fused ? std::nullopt : std::optional(op.gate.weight), op.down.weight,
                   op.up.bias, op.gate.bias, op.down.bias});
}

Value Graph::add(const RopeAngles& op) {
    return append(op, 2 * static_cast<int>(op.frequencies.size()), {}, {op.divisors, op.longDivisors});
}

Value Graph::add(const Rope& op) {
    requireFit(width(op.input) % op.headSize == 0 && width(op.angles) <= op.headSize, "RoPE");
    requireFit(!op.norm || op.norm->gain.columns == op.headSize, "a head's norm");
    return append(op, width(op.input), {op.input, op.angles},
                  {op.norm ? std::optional(op.norm->gain) : std::nullopt});
}

Value Graph::add(const PickBlocks& op) {
    const int size = op.norm.gain.columns;
    requireFit(width(op.keys) == size && width(op.queries) % size == 0 && width(op.angles) <= size,
               "picking blocks");
    return append(op, divideUp(op.longestContext, op.blockSize * maskBits), {op.queries, op.keys, op.angles},
                  {op.norm.gain});
}

Value Graph::add(const Attention& op) {
    const AttentionShape& shape = op.shape;
    requireFit(width(op.queries) == shape.heads * shape.keySize &&
                   width(op.keys) == shape.kvHeads * shape.keySize &&
                   width(op.values) == shape.kvHeads * shape.valueSize && shape.heads % shape.kvHeads == 0,
               "attention");
    if (op.cacheOwner)
        return append(op, shape.heads * shape.valueSize, {op.queries, op.tokenSinks, op.biases, op.mask},
                      {op.sinks});
    return append(op, shape.heads * shape.valueSize,
                  {op.queries, op.keys, op.values, op.tokenSinks, op.biases, op.mask}, {op.sinks});
}

Value Graph::add(const Convolution& op) {
    requireFit(op.taps.rows == width(op.input) && op.taps.columns > 1, op.taps.name);
    return append(op, width(op.input), {op.input, op.tokenTaps}, {op.taps});
}

Value Graph::add(const DeltaRule& op) {
    const int heads = op.valueHeads();
    requireFit(op.headSize % 16 == 0 && width(op.queriesAndKeys) % (2 * op.headSize) == 0 &&
                   width(op.values) == heads * op.headSize && width(op.times) == heads &&
                   width(op.strengths) == heads,
               "the delta rule");
    return append(op, width(op.values), {op.queriesAndKeys, op.values, op.times, op.strengths},
                  {op.rates, op.timeBias});
}

Value Graph::add(const SelectOutputs& op) {
    const Value selected = append(op, width(op.input), {op.input}, {});
    nodes_.back().rows = Rows::Outputs;
    return selected;
}

Graph::Division Graph::divide(const std::function<bool(const Node&)>& goesToHelper) const {
    Division parts = {*this, *this};
    for (size_t index = 0; index < nodes_.size(); ++index) {
        const Node& node = nodes_[index];
        if (!goesToHelper(node)) {
            parts.helper.nodes_[index] = {Elsewhere{}, {}, {}, 0, node.rows, node.layer};
            continue;
        }
        parts.main.nodes_[index] = {Elsewhere{}, node.inputs, {}, node.width, node.rows, node.layer};
        for (const Value input : node.inputs) parts.helper.nodes_[input].width = width(input);
    }
    return parts;
}

Value Graph::append(Op op, int width, const std::vector<std::optional<Value>>& inputs,
                    const std::vector<std::optional<Weight>>& weights) {
    Node node = {std::move(op), {}, {}, width, Rows::Tokens, layer_};
    for (const std::optional<Value> input : inputs) {
        if (!input) continue;
        if (node.inputs.empty()) node.rows = nodes_[*input].rows;
        requireFit(nodes_[*input].rows == node.rows, "a mix of tokens and outputs");
        node.inputs.push_back(*input);
    }
    for (const auto& weight : weights) {
        if (weight) node.weights.push_back(*weight);
    }
    nodes_.push_back(std::move(node));
    return static_cast<Value>(nodes_.size() - 1);
}

}  // namespace qs::graph
