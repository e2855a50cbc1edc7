#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

constexpr float outerEpsilon = 1e-8F;

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys, {.windowPeriod = 4});
    model.normalisesEmbedding = true;
    model.logitScale = static_cast<float>(keys.number("logit_scale"));
    model.logitCap = static_cast<float>(keys.number("final_logit_softcapping", 0));
    for (LayerShape& layer : model.layers) {
        if (layer.window == 0) layer.rope = {};
    }
    return model;
}

Value layer(Builder& b, Value hidden) {
    const AttentionStyle style = {
        .pairs = RopePairs::Adjacent, .normalisesHeads = true, .gate = AttentionStyle::Gate::Apart};
    return sandwichLayer(b, hidden, style, outerEpsilon);
}

}  // namespace

const Family museGlimmer = {{"muse-glimmer"}, read, layer};

}  // namespace qs::models
