#pragma once

#include "graph/graph.h"
#include "models/hyperparameters.h"
#include "models/weight_table.h"

namespace qs::models {

using graph::RopePairs;
using graph::Value;

/// The part of a model that a graph covers.
struct LayerRange {
    int first = 0;  ///< Above 0, the graph starts from hidden states in place of tokens.
    std::optional<int> end =
        {};  ///< If set, it gives the hidden states before this layer in place of logits.
};

/// The parts that families are made of. Tensor names are those of the current layer, without "blk.N." and
/// ".weight".
class Builder {
public:
    using Layer = Value (*)(Builder& builder, Value hidden);

    /// Embedding, layers and output. Throws if a tensor is missing or misshapen.
    static graph::Graph build(const Hyperparameters& model, const WeightTable& weights, Layer layer,
                              LayerRange range);

    Value norm(Value input, const char* name);
    /// Normalises each attention head by itself.
    Value headNorm(Value input, const char* name);

    /// These three add a bias where the file has one.
    Value queries(Value input);
    Value keys(Value input);
    Value values(Value input);
    Value rope(Value input, RopePairs pairs);

    /// residual + attn_output(attention).
    Value attend(Value queries, Value keys, Value values, Value residual);
    /// hidden + ffn_down(SiLU(ffn_gate) * ffn_up), on the normalised hidden state.
    Value feedForward(Value hidden);

private:
    Builder(const Hyperparameters& model, const WeightTable& weights) : model_(model), weights_(weights) {}

    const LayerShape& shape() const { return model_.layers[layer_]; }
    std::optional<graph::Weight> find(const std::string& name, int columns, int rows) const;
    graph::Weight require(const std::string& name, int columns, int rows) const;
    graph::Linear linear(const char* name, Value input, int rows) const;
    graph::Weight embedding() const;
    Value logits(Value hidden);

    const Hyperparameters& model_;
    const WeightTable& weights_;
    graph::Graph graph_;
    int layer_ = 0;
    std::string prefix_;
    bool lastLayer_ = false;
    std::vector<std::pair<RopeShape, Value>> angles_;
};

}  // namespace qs::models
