#include <cmath>

#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

using graph::RmsNorm;

/// Each of the last layers uses the cache of the last layer of its kind that has one.
void shareCaches(const Keys& keys, std::vector<LayerShape>& layers) {
    const char* key = "attention.shared_kv_layers";
    const int count = static_cast<int>(layers.size());
    const int owners = count - keys.countOrNone(key, count - 1);
    for (LayerShape& layer : std::span(layers).subspan(owners)) {
        for (int index = 0; index < owners; ++index) {
            if (layers[index].window == layer.window) layer.cacheLayer = index;
        }
        if (!layer.cacheLayer || layers[*layer.cacheLayer].attention != layer.attention) keys.refuse(key);
    }
}

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readGemma(keys, {.windowPeriod = 6, .plainRopeInWindows = true});
    readExperts(keys, model);
    model.perLayerEmbedding = keys.countOrNone("embedding_length_per_layer_input", maxWidth);
    for (LayerShape& layer : model.layers)
        layer.attentionScale = static_cast<float>(keys.number("attention.scale", 1));
    shareCaches(keys, model.layers);
    return model;
}

/// The dense step and the experts run side by side, each between norms of its own.
Value withExperts(Builder& b, Value dense, Value hidden) {
    const int width = b.model().width;
    const Value routed = b.add(RmsNorm{hidden, b.require("ffn_gate_inp.scale", width), b.model().epsilon, 0,
                                       1 / std::sqrt(static_cast<float>(width))});
    const Value sparse = experts(b, b.norm(hidden, "pre_ffw_norm_2"), routed);
    return b.norm(sparse, "post_ffw_norm_2", b.norm(dense, "post_ffw_norm_1"));
}

/// It depends on the token alone, so any part of the model can make it.
Value perLayerEmbedding(Builder& b) {
    const Hyperparameters& model = b.model();
    const int size = model.perLayerEmbedding;
    const int first = b.layer() * size;
    const int all = size * static_cast<int>(model.layers.size());
    const Value columns = b.add(graph::Columns{b.lookUp("/per_layer_token_embd", all), first, size, all});
    const Value looked = b.combine({.input = columns, .scale = std::sqrt(static_cast<float>(size) / 2)});
    // The projection's factor of 1 / sqrt(width) only matters beside epsilon.
    return b.add(RmsNorm{b.project(b.embedded(), {"/per_layer_model_proj", size, first, all}),
                         b.require("/per_layer_proj_norm.weight", size),
                         model.epsilon * static_cast<float>(model.width), 0, std::sqrt(0.5F), looked});
}

Value layer(Builder& b, Value hidden) {
    const AttentionStyle style = {.normalisesHeads = true, .normalisesValues = true};
    hidden = b.norm(attention(b, b.norm(hidden, "attn_norm"), style), "post_attention_norm", hidden);
    const Value dense = denseStep(b, b.norm(hidden, "ffn_norm"));
    hidden =
        b.norm(b.shape().expertSize > 0 ? withExperts(b, dense, hidden) : dense, "post_ffw_norm", hidden);
    if (const int size = b.model().perLayerEmbedding; size > 0) {
        const Value gated =
            b.combine({perLayerEmbedding(b), b.project(hidden, {"inp_gate", size}), Activation::Gelu});
        hidden = b.norm(b.addBack(gated, "proj", {}), "post_norm", hidden);
    }
    return b.combine({.input = hidden, .factor = b.find("layer_output_scale.weight", 1)});
}

}  // namespace

const Family gemma4 = {{"gemma4"}, read, layer};

}  // namespace qs::models
