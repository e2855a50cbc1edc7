#include "models/builder.h"

#include <algorithm>

#include "base/error.h"

namespace qs::models {

using namespace graph;

Graph Builder::build(const Hyperparameters& model, const WeightTable& weights, Layer layer,
                     LayerRange range) {
    const int layers = static_cast<int>(model.layers.size());
    const int end = range.end.value_or(layers);
    if (range.first < 0 || range.first > end || end > layers) {
        throw Error("Layers {} to {} are not within the model's {}.", range.first, end, layers);
    }
    Builder builder(model, weights);
    Graph& graph = builder.graph_;
    Value hidden = range.first == 0 ? graph.add(Embed{builder.embedding()}) : graph.hiddenInput(model.width);
    for (int index = range.first; index < end; ++index) {
        graph.enterLayer(index);
        builder.layer_ = index;
        builder.prefix_ = fmt::format("blk.{}.", index);
        builder.lastLayer_ = index + 1 == end;
        hidden = layer(builder, hidden);
    }
    graph.enterLayer(layers);
    builder.prefix_.clear();
    if (range.first == end) hidden = graph.add(SelectOutputs{hidden});
    if (!range.end) builder.logits(hidden);
    return std::move(graph);
}

Value Builder::norm(Value input, const char* name) {
    return graph_.add(
        RmsNorm{input, require(prefix_ + name + ".weight", graph_.width(input), 1), model_.epsilon});
}

Value Builder::headNorm(Value input, const char* name) {
    return graph_.add(
        RmsNorm{input, require(prefix_ + name + ".weight", shape().attention.keySize, 1), model_.epsilon});
}

Value Builder::queries(Value input) {
    return graph_.add(
        MatMul{input, linear("attn_q", input, shape().attention.heads * shape().attention.keySize)});
}

Value Builder::keys(Value input) {
    return graph_.add(
        MatMul{input, linear("attn_k", input, shape().attention.kvHeads * shape().attention.keySize)});
}

Value Builder::values(Value input) {
    return graph_.add(
        MatMul{input, linear("attn_v", input, shape().attention.kvHeads * shape().attention.valueSize)});
}

Value Builder::rope(Value input, RopePairs pairs) {
    const RopeShape& rope = shape().rope;
    auto shared =
        std::find_if(angles_.begin(), angles_.end(), [&](const auto& entry) { return entry.first == rope; });
    if (shared == angles_.end()) {
        const auto divisors = find("rope_freqs.weight", static_cast<int>(rope.frequencies.size()), 1);
        shared =
            angles_.emplace(shared, rope, graph_.add(RopeAngles{rope.frequencies, divisors, rope.magnitude}));
    }
    return graph_.add(Rope{input, shared->second, shape().attention.keySize, pairs});
}

Value Builder::attend(Value queries, Value keys, Value values, Value residual) {
    Value mixed = graph_.add(Attention{queries, keys, values, shape().attention, shape().attentionScale});
    // From here on tokens no longer see each other, so only the wanted ones need be computed.
    if (lastLayer_) {
        mixed = graph_.add(SelectOutputs{mixed});
        residual = graph_.add(SelectOutputs{residual});
    }
    return graph_.add(
        MatMul{.input = mixed, .linear = linear("attn_output", mixed, model_.width), .residual = residual});
}

Value Builder::feedForward(Value hidden) {
    const Value normed = norm(hidden, "ffn_norm");
    const int size = shape().feedForward;
    const Value gated =
        graph_.add(MatMul{normed, linear("ffn_up", normed, size), linear("ffn_gate", normed, size)});
    return graph_.add(
        MatMul{.input = gated, .linear = linear("ffn_down", gated, model_.width), .residual = hidden});
}

Value Builder::logits(Value hidden) {
    const Weight table = embedding();
    const Linear head = {find("output.weight", model_.width, table.rows).value_or(table),
                         find("output.bias", table.rows, 1)};
    return graph_.add(MatMul{norm(hidden, "output_norm"), head});
}

Weight Builder::embedding() const {
    const auto table = weights_.find("token_embd.weight");
    return require("token_embd.weight", model_.width, table == weights_.end() ? 0 : table->second.rows);
}

Linear Builder::linear(const char* name, Value input, int rows) const {
    return {require(prefix_ + name + ".weight", graph_.width(input), rows),
            find(prefix_ + name + ".bias", rows, 1)};
}

std::optional<Weight> Builder::find(const std::string& name, int columns, int rows) const {
    const auto entry = weights_.find(name);
    if (entry == weights_.end()) return std::nullopt;
    const Weight& weight = entry->second;
    if (weight.columns != columns || weight.rows != rows) {
        throw Error(
            "Tensor {} is {} x {}, but the model's metadata calls for {} x {}. Convert or download it again.",
            name, weight.columns, weight.rows, columns, rows);
    }
    return weight;
}

Weight Builder::require(const std::string& name, int columns, int rows) const {
    auto weight = find(name, columns, rows);
    if (!weight) throw Error("The model lacks the tensor {}. Convert or download it again.", name);
    return std::move(*weight);
}

}  // namespace qs::models
