#pragma once

// What a backend must be able to do. Every op reads values and makes one new value.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "quant/types.h"

namespace qs::graph {

/// A float32 matrix with a row per token, named by the node that makes it.
using Value = int;

/// A view of a tensor in the file's own layout.
struct Weight {
    std::string name;
    const quant::TypeInfo* type = nullptr;
    int columns = 0;
    int rows = 0;
    const uint8_t* data = nullptr;

    size_t rowBytes() const { return type->bytesFor(columns); }
    size_t bytes() const { return rowBytes() * rows; }
};

/// The batch's hidden states, for a graph that starts above the first layer.
struct HiddenInput {};

/// The table's row for each token.
struct Embed {
    Weight table;
};

struct RmsNorm {
    Value input;
    Weight gain;
    float epsilon;
};

struct Linear {
    Weight weight;
    std::optional<Weight> bias = {};
};

/// linear(input) * SiLU(gate(input)) + residual.
struct MatMul {
    Value input;
    Linear linear;
    std::optional<Linear> gate = {};
    std::optional<Value> residual = {};
};

/// For each token, magnitude * cos(position * frequency / divisor) for every frequency, then the sines.
struct RopeAngles {
    std::vector<double> frequencies;
    std::optional<Weight> divisors = {};
    float magnitude = 1;
};

/// Which two values of a head turn together: neighbours, or one from each half of the turned part.
enum class RopePairs { Adjacent, Halves };

struct HeadNorm {
    Weight gain;
    float epsilon;
};

struct Rope {
    Value input;
    Value angles;
    int headSize;
    RopePairs pairs;
    std::optional<HeadNorm> norm = {};  ///< Applied to each head before it is turned.
};

struct AttentionShape {
    int heads = 0;
    int kvHeads = 0;
    int keySize = 0;
    int valueSize = 0;
};

/// Stores the keys and values in this node's own cache, then attends to each sequence up to each position.
struct Attention {
    Value queries;
    Value keys;
    Value values;
    AttentionShape shape;
    float scale;
};

/// Keeps the rows of the tokens whose output was asked for.
struct SelectOutputs {
    Value input;
};

using Op = std::variant<HiddenInput, Embed, RmsNorm, MatMul, RopeAngles, Rope, Attention, SelectOutputs>;

}  // namespace qs::graph
