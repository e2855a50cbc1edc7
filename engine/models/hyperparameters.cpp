#include "models/hyperparameters.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "models/keys.h"

namespace qs::models {
namespace {

constexpr int maxLayers = 1024;
constexpr int maxWidth = 1 << 20;
constexpr int maxHeads = 1024;
constexpr int maxHeadSize = 2048;
constexpr int maxCount = std::numeric_limits<int>::max();

/// YaRN slows the pairs that turn less than once within the original context, keeps the fast ones, and blends
/// those between.
void applyYarn(const Keys& keys, double base, double factor, int trainedContext, RopeShape& rope) {
    keys.requireOff("rope.scaling.yarn_log_multiplier", 0);
    keys.requireOff("rope.scaling.yarn_ext_factor", 1);
    const double original = keys.count("rope.scaling.original_context_length", maxCount, trainedContext);
    const auto pairs = static_cast<double>(rope.frequencies.size());
    const auto pairWithTurns = [&](double turns) {
        return pairs * std::log(original / (turns * 2 * std::numbers::pi)) / std::log(base);
    };
    const double first =
        std::max(0.0, std::floor(pairWithTurns(keys.number("rope.scaling.yarn_beta_fast", 32))));
    const double last =
        std::min(2 * pairs - 1, std::ceil(pairWithTurns(keys.number("rope.scaling.yarn_beta_slow", 1))));
    for (size_t pair = 0; pair < rope.frequencies.size(); ++pair) {
        const double slowed = std::clamp((pair - first) / std::max(0.001, last - first), 0.0, 1.0);
        rope.frequencies[pair] *= 1 - slowed + slowed / factor;
    }
    rope.magnitude *= keys.number("rope.scaling.yarn_attn_factor", 1 + 0.1 * std::log(std::max(factor, 1.0)));
}

RopeShape readRope(const Keys& keys, int keySize, int trainedContext) {
    const int turned = keys.count("rope.dimension_count", keySize, keySize);
    const double base = keys.number("rope.freq_base", 10000);
    if (turned % 2 != 0) keys.refuse("rope.dimension_count");
    if (base <= 1) keys.refuse("rope.freq_base");
    keys.requireOff("rope.scaling.alpha", 0);

    RopeShape rope = {{}, static_cast<float>(keys.number("rope.scaling.attn_factor", 1))};
    for (int pair = 0; pair < turned / 2; ++pair)
        rope.frequencies.push_back(std::pow(base, -2.0 * pair / turned));

    const std::string scaling = keys.text("rope.scaling.type", "linear");
    double factor = keys.number("rope.scaling.factor", keys.number("rope.scale_linear", 1));
    if (factor == 0) factor = 1;
    if (scaling == "linear") {
        for (double& frequency : rope.frequencies) frequency /= factor;
    } else if (scaling == "yarn") {
        applyYarn(keys, base, factor, trainedContext, rope);
    } else if (scaling != "none") {
        keys.refuse("rope.scaling.type");
    }
    return rope;
}

LayerShape readLayer(const Keys& keys, const Hyperparameters& model, size_t layer) {
    graph::AttentionShape attention;
    attention.heads = keys.count("attention.head_count", maxHeads, {}, layer);
    attention.kvHeads = keys.count("attention.head_count_kv", attention.heads, attention.heads, layer);
    if (attention.heads % attention.kvHeads != 0) keys.refuse("attention.head_count_kv");
    attention.keySize = keys.count("attention.key_length", maxHeadSize, model.width / attention.heads, layer);
    attention.valueSize =
        keys.count("attention.value_length", maxHeadSize, model.width / attention.heads, layer);
    const double scale = keys.number("attention.scale", 0);
    return {attention, static_cast<float>(scale > 0 ? scale : 1 / std::sqrt(attention.keySize)),
            readRope(keys, attention.keySize, model.trainedContext),
            keys.count("feed_forward_length", maxWidth, {}, layer)};
}

}  // namespace

Hyperparameters readHyperparameters(const gguf::Metadata& metadata, const std::string& architecture) {
    const Keys keys(metadata, architecture);
    for (const char* key : {"expert_count", "attention.max_alibi_bias", "attention.clamp_kqv",
                            "attn_logit_softcapping", "final_logit_softcapping"}) {
        keys.requireOff(key, 0);
    }
    keys.requireOff("attention.causal", 1);

    Hyperparameters model;
    model.width = keys.count("embedding_length", maxWidth);
    model.trainedContext = keys.count("context_length", maxCount);
    model.epsilon = static_cast<float>(keys.number("attention.layer_norm_rms_epsilon"));
    const int layers = keys.count("block_count", maxLayers);
    for (int layer = 0; layer < layers; ++layer) model.layers.push_back(readLayer(keys, model, layer));
    // Within its window, sliding attention is the same as full attention.
    const double window = keys.number("attention.sliding_window", 0);
    if (window >= 1 && window < model.trainedContext) model.trainedContext = static_cast<int>(window);
    return model;
}

}  // namespace qs::models
