#pragma once

#include <array>
#include <functional>
#include <set>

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

/// The name of its op, such as "attention".
std::string_view opName(const Node& node);

template <class T>
using Vectors = std::array<T*, 3>;

/// The small weights that a node reads as floats, such as gains and biases, in the order of its op's members.
Vectors<const Weight> vectorsOf(const Node& node);
/// Writes the floats of one of those. A convolution's come as [tap][column].
void decodeVector(const Node& node, const Weight& vector, float* out);

/// A forward pass for batches of any size, in the order it runs. Its last node is the result.
class Graph {
public:
    const std::vector<Node>& nodes() const { return nodes_; }
    int width(Value value) const { return nodes_[value].width; }
    /// Of the weights that it reads. They live as long as it does.
    std::set<std::string_view> weightNames() const;

    /// Nodes added from now on belong to this layer.
    void enterLayer(int layer) { layer_ = layer; }

    Value hiddenInput(int width);
    Value add(const Embed& op);
    Value add(const RmsNorm& op);
    Value add(const NgramEmbed& op);
    Value add(const Clip& op);
    Value add(const Combine& op);
    Value add(const Fold& op);
    Value add(const Dots& op);
    Value add(const Softmax& op);
    Value add(const Columns& op);
    Value add(const Join& op);
    Value add(const MatMul& op);
    Value add(const Route& op);
    Value add(const Experts& op);
    Value add(const RopeAngles& op);
    Value add(const Rope& op);
    Value add(const PickBlocks& op);
    Value add(const Attention& op);
    Value add(const Convolution& op);
    Value add(const DeltaRule& op);
    Value add(const SelectOutputs& op);

    /// Two graphs with the same numbering, in each of which the other's nodes are Elsewhere.
    struct Division;
    Division divide(const std::function<bool(const Node&)>& goesToHelper) const;

private:
    Value append(Op op, int width, const std::vector<std::optional<Value>>& inputs,
                 const std::vector<std::optional<Weight>>& weights);

    std::vector<Node> nodes_;
    int layer_ = -1;
};

struct Graph::Division {
    Graph main;
    Graph helper;  ///< It has room only for the values that it makes or reads.
};

}  // namespace qs::graph
