#pragma once

// What a backend must be able to do. Every op reads values and makes one new value.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/activation.h"
#include "quant/types.h"

namespace qs::graph {

/// A float32 matrix with a row per token, named by the node that makes it.
using Value = int;

/// A view of a tensor's rows, in the file's own layout.
struct Weight {
    std::string name;
    const quant::TypeInfo* type = nullptr;
    int columns = 0;
    int rows = 0;
    const uint8_t* data = nullptr;
    int firstRow = 0;  ///< Of the tensor, where one holds several weights.

    size_t elements() const { return static_cast<size_t>(columns) * rows; }
    size_t rowBytes() const { return type->bytesFor(columns); }
    size_t bytes() const { return rowBytes() * rows; }
};

/// The batch's hidden states, for a graph that starts above the first layer.
struct HiddenInput {};

/// Stands in for a node that another backend computes.
struct Elsewhere {};

/// The table's row for each token.
struct Embed {
    Weight table;
};

/// scale * gain * input / its root mean square + residual.
struct RmsNorm {
    Value input;
    std::optional<Weight> gain;
    float epsilon;
    int headSize = 0;  ///< If set, each run of so many values is normalised by itself.
    float scale = 1;
    std::optional<Value> residual = {};
};

/// scale * factor * input, gated, then bent to stay within `softCap` if that is set, plus the residual.
struct Combine {
    Value input;
    std::optional<Value> gate = {};  ///< As wide as the input, or one number for the whole row.
    Activation activation = Activation::Plain;
    float scale = 1;
    std::optional<Weight> factor = {};  ///< One number.
    float softCap = 0;
    std::optional<Value> residual = {};
};

/// Of every `period` columns, `count` from `first` on.
struct Columns {
    Value input;
    int first;
    int count;
    int period;
};

/// Two values side by side.
struct Join {
    Value left;
    Value right;
};

struct Linear {
    Weight weight;
    std::optional<Weight> bias = {};
};

/// linear(input), gated by gate(input), plus the residual.
struct MatMul {
    Value input;
    Linear linear;
    std::optional<Linear> gate = {};
    std::optional<Value> residual = {};
    Activation activation = Activation::Silu;
};

/// Picks each token's best `used` experts. A row holds their numbers, and then their shares, which sum to 1
/// before the factors are applied.
struct Route {
    enum class Scoring : uint8_t { Softmax, Sigmoid };

    Value scores;
    int used;
    Scoring scoring = Scoring::Softmax;
    std::optional<Weight> preferences = {};  ///< Added to the sigmoids for picking, but not for the shares.
    std::optional<Weight> factors = {};      ///< One for each expert.
};

/// A matrix for each expert. Every expert has an equal part of the weight's rows, which may hold two
/// matrices.
struct Stack {
    Weight weight;
    std::optional<Weight> bias = {};  ///< A row for each expert.
    int firstRow = 0;                 ///< Within an expert's part.
};

/// The residual plus, for each expert that was picked, its share of down(up(input), gated by gate(input)).
struct Experts {
    Value input;
    Value route;
    int count;
    int size;  ///< Between an expert's two steps.
    Stack up;
    Stack gate;
    Stack down;
    Activation activation = Activation::Silu;
    float scale = 1;
    std::optional<Value> residual = {};

    int rowsPerExpert(const Stack& stack) const { return stack.weight.rows / count; }
};

/// For each token, magnitude * cos(position * frequency / divisor) for every frequency, then the sines.
struct RopeAngles {
    std::vector<double> frequencies;
    std::optional<Weight> divisors = {};
    float magnitude = 1;
    /// The magnitude is multiplied by 1 + growth * ln(1 + the number of whole such contexts before the
    /// token).
    float growth = 0;
    int shortContext = 0;
    std::optional<Weight> longDivisors = {};  ///< In place of the others, in any longer context.

    bool takesLongDivisors(int context) const { return longDivisors && context > shortContext; }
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
    bool operator==(const AttentionShape&) const = default;
};

/// Stores the keys and values in this node's own cache, then attends to each sequence up to each position.
struct Attention {
    Value queries;
    Value keys;
    Value values;
    AttentionShape shape;
    float scale;
    int window = 0;                    ///< If set, a token sees only this many positions, its own included.
    float softCap = 0;                 ///< If set, scores are bent to stay within it.
    std::optional<Weight> sinks = {};  ///< Per head, the score of a position whose value is zero.
    /// An earlier node whose cache is read in place of a new one. The keys and values are then not used.
    std::optional<Value> cacheOwner = {};
};

/// Each column is a weighted sum of its last few inputs, which the node keeps. Position 0 starts afresh.
struct Convolution {
    Value input;
    Weight taps;  ///< A row for each column, the oldest input first.
    bool appliesSilu = false;
};

/// The gated delta rule. Each value head keeps a square matrix S, which position 0 clears. A token does
///     S *= e^(rate * softplus(time + timeBias));  S += key * sigmoid(strength) * (value - key S)
/// and gives query S / sqrt(headSize). Value head n takes query and key head n modulo their number.
struct DeltaRule {
    Value queriesAndKeys;  ///< All query heads, then all key heads.
    Value values;
    Value times;
    Value strengths;
    int headSize;  ///< A multiple of 16.
    Weight rates;
    Weight timeBias;

    int valueHeads() const { return rates.columns; }
};

/// Keeps the rows of the tokens whose output was asked for.
struct SelectOutputs {
    Value input;
};

using Op = std::variant<HiddenInput, Elsewhere, Embed, RmsNorm, Combine, Columns, Join, MatMul, Route,
                        Experts, RopeAngles, Rope, Attention, Convolution, DeltaRule, SelectOutputs>;

}  // namespace qs::graph
