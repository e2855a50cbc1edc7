#pragma once

#include "models/adapter.h"
#include "models/hyperparameters.h"
#include "models/tensor_finder.h"

namespace qs::models {

using graph::Activation;
using graph::RopePairs;
using graph::Value;

/// The part of a model that a graph covers.
struct LayerRange {
    int first = 0;  ///< Above 0, the graph starts from hidden states in place of tokens.
    std::optional<int> end =
        {};                   ///< If set, it gives the hidden states before this layer in place of logits.
    bool embedded = false;    ///< Whether it starts from hidden states even at layer 0.
    bool everyToken = false;  ///< Whether it gives a row for each token, marked as an output or not.
    bool withHidden = false;  ///< Whether each row of logits ends with the hidden state that they came from.
    /// The multi-token-prediction layer in place of all others. It takes such a hidden state with the token
    /// that followed it.
    bool predicts = false;
};

/// A matrix by its tensor's name, without ".weight". Where a tensor holds several, also which rows are meant.
struct Matrix {
    std::string name;
    int rows;
    int firstRow = 0;
    int allRows = rows;
    int heads = 1;  ///< Equal parts of the input, each of which is multiplied by itself.
};

/// A layer's keys and values, for the later layers that share them.
struct SharedCache {
    Value keys;
    Value values;
    std::optional<Value> owner = {};  ///< The node of this graph that has cached them, if any has yet.
};

struct Blueprint;

/// Walks a model's layers and makes their graph. Tensor names are those of the current layer, without
/// "blk.N."; one that starts with a slash lies outside the layers.
class Builder {
public:
    using Layer = Value (*)(Builder& builder, Value hidden);

    /// Embedding, layers and output. Throws if a tensor is missing or misshapen.
    static graph::Graph build(const Blueprint& blueprint, const WeightTable& weights,
                              std::span<const Adapter> adapters, LayerRange range);
    /// Walks the whole model as build() does, but goes on past each fault. In the order that a token meets
    /// them, with the unused tensors last.
    static std::vector<TensorFault> findFaults(const Blueprint& blueprint, const WeightTable& weights);

    const Hyperparameters& model() const { return model_; }
    int layer() const { return layer_; }
    const LayerShape& shape() const;
    int width(Value value) const { return graph_.width(value); }

    bool has(const std::string& name) const { return tensors_.peek(fullName(name)) != nullptr; }
    std::optional<graph::Weight> find(const std::string& name, int64_t columns, int64_t rows = 1);
    graph::Weight require(const std::string& name, int64_t columns, int64_t rows = 1);
    /// With at least that many rows.
    graph::Weight requireTable(const std::string& name, int columns, int rows);
    void ignore(const std::string& name) { tensors_.ignoreAllUnder(fullName(name)); }

    /// For inputs that are up to date; see current().
    template <class Op>
    Value add(const Op& op) {
        return graph_.add(op);
    }
    /// Says that in this layer, tokens no longer see each other. If they do not in later layers either, only
    /// those whose output is wanted go on.
    void endMixing() { narrowed_ |= layer_ >= lastMixingLayer_; }
    /// The value's rows for the tokens that go on. The calls below take their inputs through this.
    Value current(Value value);

    Value norm(Value input, const std::string& name, std::optional<Value> residual = {});
    Value combine(graph::Combine op);
    /// These two add a bias where the file has one, and apply the adapters.
    Value project(Value input, const Matrix& matrix, std::optional<Value> residual = {});
    Value gated(Value input, const Matrix& matrix, const Matrix& gate, Activation activation);
    /// residual + the input's projection to the model's width, times its residual scale.
    Value addBack(Value input, const std::string& name, std::optional<Value> residual);

    /// What the tokens were before the first layer, and their rows of another table.
    Value embedded();
    Value lookUp(const std::string& name, int64_t columns);
    /// The angles for the current layer.
    Value angles(float growth);
    std::map<int, SharedCache>& sharedCaches() { return sharedCaches_; }

private:
    Builder(const Blueprint& blueprint, const WeightTable& weights, std::span<const Adapter> adapters);

    std::string fullName(const std::string& name) const;
    void walk(const Blueprint& blueprint, LayerRange range);
    Value predict(const Blueprint& blueprint);
    Value takeOver(int layer);
    Value handOver(Value hidden, int layer);
    void output(Value normed, bool withHidden);
    Value logits(Value normed);
    int vocabulary() const;
    graph::Linear linear(Value input, const Matrix& matrix);
    std::vector<Adapter::Pair> changesTo(const std::string& name) const;

    const Hyperparameters& model_;
    TensorFinder tensors_;
    std::span<const Adapter> adapters_;
    graph::Graph graph_;
    int layer_ = 0;
    int lastMixingLayer_ = 0;
    bool narrowed_ = false;
    std::map<Value, Value> selections_;
    std::map<std::string, Value> lookups_;
    std::optional<Value> embedded_;
    std::vector<std::tuple<RopeShape, float, Value>> angles_;
    std::map<int, SharedCache> sharedCaches_;  ///< By layer.
};

/// A model without its weights.
struct Blueprint {
    Hyperparameters model;
    Builder::Layer layer;
    Builder::Layer lastStep;  ///< Null for a plain norm.
};

/// Of the hidden states before a layer. They carry the keys and values that are shared across that point.
int hiddenWidth(const Hyperparameters& model, int layer);

}  // namespace qs::models
