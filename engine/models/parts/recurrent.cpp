#include <cmath>

#include "models/parts.h"

namespace qs::models {

using namespace graph;

Value gatedDeltaNet(Builder& b, Value normed, Activation outputGate, std::optional<Value> residual) {
    const RecurrentShape& shape = b.model().recurrent;
    const int heads = shape.valueHeads;
    const int pairs = 2 * shape.keyHeads * shape.headSize;
    const int values = heads * shape.headSize;
    const bool fusedGate = b.has("attn_qkv_gate.weight");
    const auto input = [&](int first, int rows) {
        return b.project(normed, {fusedGate ? "attn_qkv_gate" : "attn_qkv", rows, first,
                                  pairs + (fusedGate ? 2 : 1) * values});
    };
    const Weight taps = b.require("ssm_conv1d.weight", shape.taps, pairs + values);
    const auto convolved = [&](int first, int rows) {
        return b.add(Convolution{input(first, rows), rowsOf(taps, first, rows), true});
    };
    const auto perHead = [&](const char* name, int placeIfFused) {
        if (!b.has("ssm_beta_alpha.weight")) return b.project(normed, {name, heads});
        return b.project(normed, {"ssm_beta_alpha", heads, placeIfFused * heads, 2 * heads});
    };

    // To a length of 1.
    const auto size = static_cast<float>(shape.headSize);
    const float epsilon = b.model().epsilon;
    const Value queriesAndKeys =
        b.add(RmsNorm{convolved(0, pairs), {}, epsilon / size, shape.headSize, 1 / std::sqrt(size)});
    const Value mixed = b.add(DeltaRule{queriesAndKeys, convolved(pairs, values), perHead("ssm_alpha", 1),
                                        perHead("ssm_beta", 0), shape.headSize, b.require("ssm_a", heads),
                                        b.require("ssm_dt.bias", heads)});
    b.endMixing();

    const Value even = b.add(
        RmsNorm{b.current(mixed), b.require("ssm_norm.weight", shape.headSize), epsilon, shape.headSize});
    const Value gate = fusedGate ? input(pairs + values, values) : b.project(normed, {"attn_gate", values});
    return b.addBack(b.combine({even, gate, outputGate}), "ssm_out", residual);
}

Value shortConvolution(Builder& b, Value normed, Value residual) {
    const int width = b.model().width;
    const auto third = [&](int index) {
        return Matrix{"shortconv.in_proj", width, index * width, 3 * width};
    };
    const Value mixed =
        b.add(Convolution{b.gated(normed, third(2), third(0), Activation::Plain),
                          b.require("shortconv.conv.weight", b.model().recurrent.taps, width)});
    b.endMixing();
    return b.addBack(b.combine({mixed, b.project(normed, third(1))}), "shortconv.out_proj", residual);
}

Value smoothed(Builder& b, Value input, const std::string& taps, std::optional<Value> tokenTaps) {
    const int count = b.model().recurrent.taps;
    const Value mixed =
        b.add(Convolution{input, b.require(taps + ".weight", count, b.width(input)), false, 1, tokenTaps});
    const float scale = 1 / std::sqrt(static_cast<float>((tokenTaps ? 2 : 1) * count + 1));
    return b.combine(
        {.input = mixed, .scale = scale, .residual = b.combine({.input = input, .scale = scale})});
}

}  // namespace qs::models
