#include "models/hyperparameters.h"

#include <cmath>

#include "models/rope_shape.h"

namespace qs::models {
namespace {

int windowOf(const Keys& keys, const Habits& habits, int layer) {
    if (!habits.windowPeriod) return 0;
    const char* key = "attention.sliding_window_pattern";
    const int stated = keys.has(key) ? keys.countOrNone(key, maxLayers, layer) : *habits.windowPeriod;
    const bool slides = keys.isList(key) ? stated > 0 : stated == 0 || (layer + 1) % stated != 0;
    const int window = keys.countOrNone("attention.sliding_window", maxCount);
    return slides ? (window > 0 ? window : habits.window) : 0;
}

void readAttention(const Keys& keys, const Habits& habits, const Hyperparameters& model, int index,
                   LayerShape& layer) {
    graph::AttentionShape& attention = layer.attention;
    layer.window = windowOf(keys, habits, index);
    attention.heads = keys.count("attention.head_count", maxHeads, {}, index);
    attention.kvHeads = keys.count("attention.head_count_kv", attention.heads, attention.heads, index);
    if (attention.heads % attention.kvHeads != 0) keys.refuse("attention.head_count_kv");
    const auto headSize = [&](const char* usual, const char* inWindows) {
        const bool differs = layer.window > 0 && keys.has(inWindows);
        return keys.count(differs ? inWindows : usual, maxHeadSize, model.width / attention.heads, index);
    };
    attention.keySize = headSize("attention.key_length", "attention.key_length_swa");
    attention.valueSize = headSize("attention.value_length", "attention.value_length_swa");
    const double scale = keys.number("attention.scale", 0);
    layer.attentionScale = static_cast<float>(scale > 0 ? scale : 1 / std::sqrt(attention.keySize));
    const char* pattern = "attention.rope_pattern";
    if (!habits.hasRope) return;
    if (!keys.isList(pattern) || keys.countOrNone(pattern, 1, index) == 1)
        layer.rope = readRope(keys, habits, layer, model.originalContext);
}

}  // namespace

Hyperparameters readHyperparameters(const Keys& keys, const Habits& habits) {
    keys.requireReadOrOff("attention.causal", 1);
    Hyperparameters model;
    model.width = keys.count("embedding_length", maxWidth);
    model.trainedContext = keys.count("context_length", maxCount);
    model.originalContext = keys.countOrNone("rope.scaling.original_context_length", maxCount);
    if (model.originalContext == 0) model.originalContext = model.trainedContext;
    model.epsilon = static_cast<float>(keys.number("attention.layer_norm_rms_epsilon"));
    const int blocks = keys.count("block_count", maxLayers);
    model.draftLayers = keys.countOrNone("nextn_predict_layers", blocks - 1);
    for (int index = 0; index < blocks - model.draftLayers; ++index) {
        LayerShape layer;
        layer.recurrent =
            habits.hasRecurrentLayers && keys.countOrNone("attention.head_count_kv", maxHeads, index) == 0;
        if (!layer.recurrent) readAttention(keys, habits, model, index, layer);
        const bool hasExperts = keys.isList("expert_feed_forward_length") ||
                                keys.countOrNone("expert_feed_forward_length", maxWidth) > 0;
        layer.feedForward = hasExperts ? keys.countOrNone("feed_forward_length", maxWidth, index)
                                       : keys.count("feed_forward_length", maxWidth, {}, index);
        model.layers.push_back(std::move(layer));
    }
    // Where we cannot tell which layers slide, the model is right within its window.
    const int window = habits.windowPeriod ? 0 : keys.countOrNone("attention.sliding_window", maxCount);
    if (window > 0) model.trainedContext = std::min(model.trainedContext, window);
    return model;
}

void requireAllRead(const Keys& keys) {
    for (const char* key :
         {"attention.clamp_kqv", "attention.kv_lora_rank", "attention.kv_source_map",
          "attention.max_alibi_bias", "attention.recurrent_layers", "attention.shared_kv_layers",
          "attention.temperature_scale", "attn_logit_softcapping", "decision.block_count",
          "embedding_length_per_layer_input", "expert_count", "final_logit_sigmoid_capping",
          "final_logit_softcapping", "realtime_delay_tokens", "rope.scaling.alpha",
          "router_logit_softcapping", "swiglu_clamp", "swiglu_clamp_exp", "swiglu_clamp_shexp"}) {
        keys.requireReadOrOff(key, 0);
    }
    for (const char* key : {"attention.output_scale", "attention.value_scale", "embedding_scale",
                            "logit_scale", "num_loops", "residual_scale"}) {
        keys.requireReadOrOff(key, 1);
    }
}

}  // namespace qs::models
