#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

constexpr int largestDeltaHead = 512;

Hyperparameters read(const Keys& keys) {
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

Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const AttentionStyle style = {.normalisesHeads = true, .gate = AttentionStyle::Gate::BesideQueries};
    hidden = b.shape().recurrent ? gatedDeltaNet(b, normed, hidden) : attention(b, normed, style, hidden);
    return feedForward(b, b.norm(hidden, "post_attention_norm"), hidden);
}

}  // namespace

const Family qwen35 = {{"qwen35", "qwen35moe"}, read, layer};

}  // namespace qs::models
