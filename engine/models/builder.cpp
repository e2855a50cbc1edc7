#include "models/builder.h"

#include <algorithm>

#include "base/error.h"

namespace qs::models {

using namespace graph;

Graph Builder::build(const Hyperparameters& model, const WeightTable& weights, Layer layer,
                     LayerRange range) {
    Builder builder(model, weights);
    builder.walk(layer, range);
    if (builder.faults_.empty()) return std::move(builder.graph_);
    const TensorFault& fault = builder.faults_.front();
    if (fault.kind == TensorFault::Kind::Missing) {
        throw Error("The model lacks the tensor {}. Convert or download it again.", fault.name);
    }
    const Weight& weight = weights.at(fault.name);
    throw Error(
        "Tensor {} is {} x {}, but the model's metadata calls for {} x {}. Convert or download it again.",
        fault.name, weight.columns, weight.rows, fault.columns, fault.rows);
}

std::vector<TensorFault> Builder::findFaults(const Hyperparameters& model, const WeightTable& weights,
                                             Layer layer) {
    Builder builder(model, weights);
    builder.walk(layer, {});
    for (std::string& name : unusedWeights(weights, builder.graph_)) {
        builder.faults_.push_back({TensorFault::Kind::Unused, std::move(name)});
    }
    return std::move(builder.faults_);
}

void Builder::walk(Layer layer, LayerRange range) {
    const int layers = static_cast<int>(model_.layers.size());
    const int end = range.end.value_or(layers);
    if (range.first < 0 || range.first > end || end > layers) {
        throw Error("Layers {} to {} are not within the model's {}.", range.first, end, layers);
    }
    Value hidden =
        range.first > 0 || range.embedded ? graph_.hiddenInput(model_.width) : graph_.add(Embed{embedding()});
    for (layer_ = range.first; layer_ < end; ++layer_) {
        graph_.enterLayer(layer_);
        prefix_ = fmt::format("blk.{}.", layer_);
        selectsOutputs_ = layer_ + 1 == end && !range.everyToken;
        hidden = layer(*this, hidden);
    }
    graph_.enterLayer(layers);
    prefix_.clear();
    if (range.first == end && !range.everyToken) hidden = graph_.add(SelectOutputs{hidden});
    if (!range.end) logits(hidden);
}

Value Builder::norm(Value input, const char* name) {
    return graph_.add(
        RmsNorm{input, require(prefix_ + name + ".weight", graph_.width(input), 1), model_.epsilon});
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

Value Builder::rope(Value input, RopePairs pairs, const char* headNorm) {
    const RopeShape& rope = shape().rope;
    auto shared =
        std::find_if(angles_.begin(), angles_.end(), [&](const auto& entry) { return entry.first == rope; });
    if (shared == angles_.end()) {
        const auto divisors = find("rope_freqs.weight", static_cast<int>(rope.frequencies.size()), 1);
        shared =
            angles_.emplace(shared, rope, graph_.add(RopeAngles{rope.frequencies, divisors, rope.magnitude}));
    }
    Rope op = {input, shared->second, shape().attention.keySize, pairs};
    if (headNorm) op.norm = {require(prefix_ + headNorm + ".weight", op.headSize, 1), model_.epsilon};
    return graph_.add(op);
}

Value Builder::attend(Value queries, Value keys, Value values, Value residual) {
    Value mixed = graph_.add(Attention{queries, keys, values, shape().attention, shape().attentionScale});
    // From here on tokens no longer see each other, so only the wanted ones need be computed.
    if (selectsOutputs_) {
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

Weight Builder::embedding() {
    // No key states the number of rows, so a sound table gives it, and failing that any.
    const auto table = weights_.find("token_embd.weight");
    const auto head = weights_.find("output.weight");
    const bool sound = table != weights_.end() && table->second.columns == model_.width;
    const auto source = sound || head == weights_.end() ? table : head;
    return require("token_embd.weight", model_.width, source == weights_.end() ? 0 : source->second.rows);
}

Linear Builder::linear(const char* name, Value input, int rows) {
    return {require(prefix_ + name + ".weight", graph_.width(input), rows),
            find(prefix_ + name + ".bias", rows, 1)};
}

std::optional<Weight> Builder::find(const std::string& name, int columns, int rows) {
    const auto entry = weights_.find(name);
    if (entry == weights_.end()) return std::nullopt;
    if (entry->second.columns == columns && entry->second.rows == rows) return entry->second;
    return standIn({TensorFault::Kind::Misshapen, name, columns, rows});
}

Weight Builder::require(const std::string& name, int columns, int rows) {
    auto weight = find(name, columns, rows);
    return weight ? std::move(*weight) : standIn({TensorFault::Kind::Missing, name, columns, rows});
}

Weight Builder::standIn(const TensorFault& fault) {
    if (faultyNames_.insert(fault.name).second) faults_.push_back(fault);
    return {fault.name, nullptr, fault.columns, fault.rows};
}

}  // namespace qs::models
