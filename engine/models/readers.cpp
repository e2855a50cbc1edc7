#include "models/readers.h"

#include <cmath>

namespace qs::models {
namespace {

constexpr int maxTaps = 16;
constexpr int maxExperts = 2048;
constexpr int maxUsedExperts = 64;
constexpr int largestDeltaHead = 512;

}  // namespace

void readExperts(const Keys& keys, Hyperparameters& model, int firstLayer) {
    ExpertsShape& experts = model.experts;
    experts.count = keys.countOrNone("expert_count", maxExperts);
    if (experts.count == 0) return;
    if (keys.isList("expert_used_count")) keys.refuse("expert_used_count");
    experts.used = keys.count("expert_used_count", std::min(experts.count, maxUsedExperts));
    const double scale = keys.number("expert_weights_scale", 0);
    experts.scale = scale > 0 ? static_cast<float>(scale) : 1;
    constexpr int sigmoid = 2;
    const int scoring = keys.countOrNone("expert_gating_func", maxCount);
    if (scoring > sigmoid + 1) keys.refuse("expert_gating_func");
    if (scoring == sigmoid) experts.scoring = graph::Route::Scoring::Sigmoid;
    keys.requireReadOrOff("expert_weights_norm", 1);
    for (const char* key : {"expert_group_count", "expert_group_used_count"}) {
        if (keys.countOrNone(key, maxCount) > 1) keys.refuse(key);
    }
    for (size_t index = firstLayer; index < model.layers.size(); ++index) {
        LayerShape& layer = model.layers[index];
        layer.expertSize = keys.count("expert_feed_forward_length", maxWidth, layer.feedForward, index);
    }
}

int readTaps(const Keys& keys, const char* key) {
    const int taps = keys.count(key, maxTaps);
    if (taps == 1) keys.refuse(key);
    return taps;
}

Hyperparameters readGemma(const Keys& keys, const Habits& habits, size_t layersOf27b) {
    Hyperparameters model = readHyperparameters(keys, habits);
    model.activation = graph::Activation::Gelu;
    model.embeddingScale = std::sqrt(static_cast<float>(model.width));
    model.logitCap = static_cast<float>(keys.number("final_logit_softcapping", 0));
    if (model.layers.size() != layersOf27b || keys.has("attention.scale")) return model;
    for (LayerShape& layer : model.layers)
        layer.attentionScale = std::sqrt(static_cast<float>(layer.attention.heads) / model.width);
    return model;
}

Hyperparameters readDeltaHybrid(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    readExperts(keys, model);
    if (model.experts.count > 0)
        model.experts.sharedSize = keys.count("expert_shared_feed_forward_length", maxWidth);
    RecurrentShape& delta = model.recurrent;
    delta = {readTaps(keys, "ssm.conv_kernel"), keys.count("ssm.group_count", maxHeads),
             keys.count("ssm.time_step_rank", maxHeads), keys.count("ssm.state_size", largestDeltaHead)};
    if (delta.headSize % 16 != 0) keys.refuse("ssm.state_size");
    if (keys.count("ssm.inner_size", maxWidth) != delta.valueHeads * delta.headSize)
        keys.refuse("ssm.inner_size");

    const char* listed = "attention.recurrent_layers";
    const int period = keys.count("full_attention_interval", maxLayers, 4);
    for (size_t index = 0; index < model.layers.size(); ++index) {
        LayerShape& layer = model.layers[index];
        layer.recurrent =
            keys.has(listed) ? keys.countOrNone(listed, 1, index) == 1 : (index + 1) % period != 0;
        if (layer.attention.keySize != layer.attention.valueSize) keys.refuse("attention.value_length");
    }
    return model;
}

}  // namespace qs::models
