#include "models/parts.h"

namespace qs::models {
namespace {

using namespace graph;

Stack stackOf(Builder& b, const std::string& name, int columns, int rows) {
    const int64_t count = b.model().experts.count;
    return {b.require(name + ".weight", columns, count * rows), b.find(name + ".bias", rows, count)};
}

Value route(Builder& b, Value routed) {
    const ExpertsShape& shape = b.model().experts;
    const bool sigmoid = shape.scoring == Route::Scoring::Sigmoid;
    // A factor on an expert's result may as well go on its share, unless a bias comes after it.
    const bool foldsFactors = !b.has("ffn_down_exps.bias");
    return b.add(Route{b.project(routed, {"ffn_gate_inp", shape.count}), shape.used, shape.scoring,
                       sigmoid ? b.find("exp_probs_b.bias", shape.count) : std::nullopt,
                       foldsFactors ? b.find("ffn_down_exps.scale", shape.count) : std::nullopt,
                       shape.epsilon});
}

Value sharedExpert(Builder& b, Value normed, std::optional<Value> residual) {
    const int size = b.model().experts.sharedSize;
    const Value inner =
        b.gated(normed, {"ffn_up_shexp", size}, {"ffn_gate_shexp", size}, b.model().activation);
    return b.combine({.input = b.addBack(inner, "ffn_down_shexp", {}),
                      .gate = b.project(normed, {"ffn_gate_inp_shexp", 1}),
                      .activation = Activation::Sigmoid,
                      .residual = residual});
}

}  // namespace

Value feedForward(Builder& b, Value normed, std::optional<Value> residual) {
    return b.shape().expertSize > 0 ? experts(b, normed, normed, residual) : denseStep(b, normed, residual);
}

Value denseStep(Builder& b, Value normed, std::optional<Value> residual) {
    const int size = b.shape().feedForward;
    if (size == 0)
        throw Error(
            "The model's metadata gives layer {} no feed_forward_length. Convert or download it again.",
            b.layer());
    const bool fused = b.model().fusesGate;
    const Matrix up = {"ffn_up", size, fused ? size : 0, fused ? 2 * size : size};
    const Matrix gate = {fused ? "ffn_up" : "ffn_gate", size, 0, up.allRows};
    return b.addBack(b.gated(normed, up, gate, b.model().activation), "ffn_down", residual);
}

Value experts(Builder& b, Value normed, Value routed, std::optional<Value> residual) {
    const Hyperparameters& model = b.model();
    const int size = b.shape().expertSize;
    if (model.experts.sharedSize > 0) residual = sharedExpert(b, normed, residual);
    const Value picks = route(b, routed);
    Stack up;
    Stack gate;
    if (b.has("ffn_gate_up_exps.weight")) {
        gate = {b.require("ffn_gate_up_exps.weight", model.width, int64_t{2} * size * model.experts.count)};
        up = {gate.weight, {}, size};
    } else {
        gate = stackOf(b, "ffn_gate_exps", model.width, size);
        up = stackOf(b, "ffn_up_exps", model.width, size);
    }
    return b.add(Experts{b.current(normed), picks, model.experts.count, size, up, gate,
                         stackOf(b, "ffn_down_exps", size, model.width), model.activation,
                         model.experts.scale, residual ? std::optional(b.current(*residual)) : std::nullopt,
                         model.experts.caps});
}

}  // namespace qs::models
