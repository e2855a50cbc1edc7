#pragma once

// What a backend must be able to do. Every op reads values and makes one new value.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/activation.h"
#include "graph/cache_types.h"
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

/// Side by side, a row of the table for each hash of the last few tokens. The node keeps those, and neither
/// position 0 nor a `restart` token lets it look further back. Only the CPU runs this.
struct NgramEmbed {
    struct Head {
        int tokens;  ///< How many it hashes.
        int firstRow;
        int rows;
    };

    Weight table;
    std::vector<uint64_t> multipliers;  ///< For the token, the one before, and so on.
    std::vector<Head> heads;
    int32_t restart;
};

/// scale * gain * input / its root mean square + residual.
struct RmsNorm {
    Value input;
    std::optional<Weight> gain;  ///< For one head, or for all.
    float epsilon;
    int headSize = 0;  ///< If set, each run of so many values is normalised by itself.
    float scale = 1;
    std::optional<Value> residual = {};
};

/// Each head times its gain, then shortened to `length` if it is longer, then multiplied by
/// 1 + growth * ln(how many times `growsFrom` the tokens so far are), where that is more than 1.
struct Clip {
    Value input;
    std::optional<Weight> gain;  ///< For all heads.
    int headSize;
    float length;
    float growth = 0;
    int growsFrom = 1;
};

/// scale * factor * input, gated, then bent to stay within `softCap` if that is set, plus the residual.
struct Combine {
    Value input;
    std::optional<Value> gate =
        {};  ///< A number for each column of the result, or for each of its equal parts.
    Activation activation = Activation::Plain;
    float scale = 1;
    std::optional<Weight> factor = {};  ///< One number.
    float softCap = 0;
    std::optional<Value> residual = {};
    int repeats = 1;  ///< How many times the input stands side by side.
};

/// scale * the sum of the input's `parts` equal parts.
struct Fold {
    Value input;
    int parts;
    float scale = 1;
};

/// scale * the dot product of each head of one value with that of another.
struct Dots {
    Value left;
    Value right;
    int headSize;
    float scale = 1;
};

/// Of scale * each row, which should be short.
struct Softmax {
    Value input;
    float scale = 1;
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
    int heads = 1;  ///< Equal parts of the input, each of which is multiplied by itself.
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
    float epsilon = 0;                       ///< Added to the sum that the shares are divided by.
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
    GateCaps caps = {};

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
    int positionStep = 1;                     ///< Positions are first rounded down to a multiple of this.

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

/// Gives each token a mask of the `most` whole blocks that matter most to it, and of the unfinished one. A
/// block's key is the mean of its tokens' keys, normalised and turned; its score is the sum over the query
/// heads of the positive dot products. The node caches the keys. Only the CPU runs this.
struct PickBlocks {
    Value queries;
    Value keys;
    Value angles;  ///< Those of the first position of each token's block.
    HeadNorm norm;
    int blockSize;
    int most;
    int longestContext;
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
    std::optional<Value> tokenSinks = {};  ///< In place of `sinks`, each token's own.
    std::optional<Value> biases =
        {};                          ///< Per head, what is added to a score 0, 1, 2 and so on positions back.
    std::optional<Value> mask = {};  ///< Of the blocks that a token sees.
    int blockSize = 1;
};

/// Each column is a weighted sum of its last few inputs, which the node keeps. Position 0 starts afresh.
struct Convolution {
    Value input;
    Weight taps;  ///< A row for each column, the oldest input first.
    bool appliesSilu = false;
    int dilation = 1;  ///< Positions from tap to tap.
    /// What each token adds to the taps of each equal part of the columns, the newest input first.
    std::optional<Value> tokenTaps = {};

    int history() const { return (taps.columns - 1) * dilation; }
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

using Op = std::variant<HiddenInput, Elsewhere, Embed, NgramEmbed, RmsNorm, Clip, Combine, Fold, Dots,
                        Softmax, Columns, Join, MatMul, Route, Experts, RopeAngles, Rope, PickBlocks,
                        Attention, Convolution, DeltaRule, SelectOutputs>;

}  // namespace qs::graph
