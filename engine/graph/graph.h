#pragma once

#include <array>

#include "graph/ops.h"

namespace qs::graph {

/// Whether a value has a row for every token of the batch, or only for its outputs.
enum class Rows { Tokens, Outputs };

struct Node {
    Op op;
    std::vector<Value> inputs;
    std::vector<Weight> weights;
    int width;
    Rows rows;
    int layer;  ///< -1 before the first layer; the layer count after the last.
};

template <class T>
using Vectors = std::array<T*, 2>;

/// The short weights that a node reads as floats: a gain, RoPE's divisors, or a bias and a gate's bias.
Vectors<const Weight> vectorsOf(const Node& node);

/// A forward pass for batches of any size, in the order it runs. Its last node is the result.
class Graph {
public:
    const std::vector<Node>& nodes() const { return nodes_; }
    int width(Value value) const { return nodes_[value].width; }

    /// Nodes added from now on belong to this layer.
    void enterLayer(int layer) { layer_ = layer; }

    Value hiddenInput(int width);
    Value add(const Embed& op);
    Value add(const RmsNorm& op);
    Value add(const MatMul& op);
    Value add(const RopeAngles& op);
    Value add(const Rope& op);
    Value add(const Attention& op);
    Value add(const SelectOutputs& op);

private:
    Value append(Op op, int width, std::vector<Value> inputs,
                 const std::vector<std::optional<Weight>>& weights);

    std::vector<Node> nodes_;
    int layer_ = -1;
};

}  // namespace qs::graph
