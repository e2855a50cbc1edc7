#pragma once

#include <set>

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
        {};                   ///< If set, it gives the hidden states before this layer in place of logits.
    bool embedded = false;    ///< Whether it starts from hidden states even at layer 0.
    bool everyToken = false;  ///< Whether it gives a row for each token, marked as an output or not.
};

/// A way in which a file's tensors differ from those that its family and metadata call for.
struct TensorFault {
    enum class Kind : uint8_t { Missing, Misshapen, Unused };
    Kind kind = Kind::Missing;
    std::string name;
    int columns = 0;  ///< The shape that is called for. The rows are 0 where they are free.
    int rows = 0;
};

/// The parts that families are made of. Tensor names are those of the current layer, without "blk.N." and
/// ".weight".
class Builder {
public:
    using Layer = Value (*)(Builder& builder, Value hidden);

    /// Embedding, layers and output. Throws if a tensor is missing or misshapen.
    static graph::Graph build(const Hyperparameters& model, const WeightTable& weights, Layer layer,
                              LayerRange range);
    /// Walks the whole model as build() does, but goes on past each fault. In the order that a token meets
    /// them, with the unused tensors last.
    static std::vector<TensorFault> findFaults(const Hyperparameters& model, const WeightTable& weights,
                                               Layer layer);

    Value norm(Value input, const char* name);

    /// These three add a bias where the file has one.
    Value queries(Value input);
    Value keys(Value input);
    Value values(Value input);
    /// With `headNorm`, each head is first normalised by itself, with that gain.
    Value rope(Value input, RopePairs pairs, const char* headNorm = nullptr);

    /// residual + attn_output(attention).
    Value attend(Value queries, Value keys, Value values, Value residual);
    /// hidden + ffn_down(SiLU(ffn_gate) * ffn_up), on the normalised hidden state.
    Value feedForward(Value hidden);

private:
    Builder(const Hyperparameters& model, const WeightTable& weights) : model_(model), weights_(weights) {}

    const LayerShape& shape() const { return model_.layers[layer_]; }
    void walk(Layer layer, LayerRange range);
    /// These note a fault, and then give a stand-in of the right shape so that the walk can go on.
    std::optional<graph::Weight> find(const std::string& name, int columns, int rows);
    graph::Weight require(const std::string& name, int columns, int rows);
    graph::Weight standIn(const TensorFault& fault);
    graph::Linear linear(const char* name, Value input, int rows);
    graph::Weight embedding();
    Value logits(Value hidden);

    const Hyperparameters& model_;
    const WeightTable& weights_;
    graph::Graph graph_;
    int layer_ = 0;
    std::string prefix_;
    bool selectsOutputs_ = false;
    std::vector<std::pair<RopeShape, Value>> angles_;
    std::vector<TensorFault> faults_;
    std::set<std::string> faultyNames_;
};

}  // namespace qs::models
