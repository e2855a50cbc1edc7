#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readDeltaHybrid(keys);
    if (model.draftLayers > 0) model.predictionLayer.emplace(model.layers.back()).recurrent = false;
    return model;
}

Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const AttentionStyle style = {.normalisesHeads = true, .gate = AttentionStyle::Gate::BesideQueries};
    hidden = b.shape().recurrent ? gatedDeltaNet(b, normed, Activation::Silu, hidden)
                                 : attention(b, normed, style, hidden);
    return feedForward(b, b.norm(hidden, "post_attention_norm"), hidden);
}

}  // namespace

const Family qwen35 = {{"qwen35", "qwen35moe"}, read, layer};

}  // namespace qs::models
