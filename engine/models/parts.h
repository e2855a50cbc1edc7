#pragma once

// The parts that families are made of. Each takes the normalised hidden state.

#include "models/builder.h"

namespace qs::models {

struct AttentionStyle {
    /// Where a sigmoid gate on the result comes from: after each query head, or from a matrix of its own.
    enum class Gate : uint8_t { None, BesideQueries, Apart };

    RopePairs pairs = RopePairs::Halves;
    bool normalisesHeads = false;   ///< Each query and key head, before it is turned.
    bool normalisesValues = false;  ///< Without a gain. A layer with no matrix for values takes its keys.
    Gate gate = Gate::None;
    bool hasSinks = false;
};

/// These three give their output projection, plus the residual if there is one.
Value attention(Builder& b, Value normed, const AttentionStyle& style, std::optional<Value> residual = {});
Value gatedDeltaNet(Builder& b, Value normed, Activation outputGate, std::optional<Value> residual = {});
Value shortConvolution(Builder& b, Value normed, Value residual);

/// Attention with no RoPE, whose queries, keys and values each have an input of their own. Those are
/// convolved and clipped, and each head has a bias by distance and a sink that both depend on the token.
Value distanceAttention(Builder& b, const std::array<Value, 3>& normed);
/// The input plus its convolution, kept to the same size.
Value smoothed(Builder& b, Value input, const std::string& taps, std::optional<Value> tokenTaps = {});

/// The layer's experts if it has any, and else its one dense step.
Value feedForward(Builder& b, Value normed, std::optional<Value> residual = {});
Value denseStep(Builder& b, Value normed, std::optional<Value> residual = {});
/// The router reads `routed`.
Value experts(Builder& b, Value normed, Value routed, std::optional<Value> residual = {});

/// A whole layer: attention and then the feed-forward step, each after a norm and added to the hidden state.
Value plainLayer(Builder& b, Value hidden, const AttentionStyle& style, const char* secondNorm = "ffn_norm");
/// The same, with a further norm on what each of the two adds.
Value sandwichLayer(Builder& b, Value hidden, const AttentionStyle& style, float outerEpsilon);

}  // namespace qs::models
