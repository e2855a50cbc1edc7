#include "convert/family.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "convert/rope.h"

namespace qs::convert {
namespace {

using gguf::Value;

constexpr uint32_t maxLayers = 512;
constexpr uint32_t maxDimension = 1 << 22;

/// How a family's blocks differ from the plainest ones.
struct Features {
    bool interleavesRope = false;
    bool qkvBias = false;
    bool outputBias = false;
    bool feedForwardBias = false;
    bool qkNorm = false;
};

struct Family {
    std::string_view className;  ///< In config.json's "architectures".
    const char* architecture;
    /// What transformers assumes where config.json is silent. A head size of 0 means width / heads.
    uint32_t defaultContext;
    uint32_t defaultHeadSize;
    Features (*features)(const Field& config);
};

Features llamaFeatures(const Field& config) {
    const bool attentionBias = config["attention_bias"].flag();
    return {.interleavesRope = true,
            .qkvBias = attentionBias,
            .outputBias = attentionBias,
            .feedForwardBias = config["mlp_bias"].flag()};
}

Features qwen2Features(const Field&) {
    return {.qkvBias = true};
}

Features qwen3Features(const Field& config) {
    if (config["attention_bias"].flag()) config["attention_bias"].refuse();
    return {.qkNorm = true};
}

constexpr std::array families = {
    Family{"LlamaForCausalLM", "llama", 2048, 0, llamaFeatures},
    Family{"Qwen2ForCausalLM", "qwen2", 32768, 0, qwen2Features},
    Family{"Qwen3ForCausalLM", "qwen3", 32768, 128, qwen3Features},
};

const Family& findFamily(const Field& config) {
    const auto classes = config["architectures"].items();
    const std::string name = (classes.empty() ? config["architectures"] : classes.front()).string();
    for (const Family& family : families) {
        if (family.className == name) return family;
    }
    throw Error("The architecture {} cannot be converted. These can: {}.", name,
                joinNames(families, [](const Family& family) { return family.className; }));
}

void refuseUnsupportedSettings(const Field& config) {
    if (const Field quantization = config["quantization_config"]; quantization.present()) {
        const Field method = quantization["quant_method"];
        if (!method.present()) quantization.refuse();
        throw Error("This checkpoint is already quantized with {}. Convert the original model instead.",
                    method.string());
    }
    const Field activation = config["hidden_act"];
    if (activation.present() && activation.string() != "silu" && activation.string() != "swish") {
        activation.refuse();
    }
    for (const char* key : {"use_sliding_window", "rope_interleaved", "use_bidirectional_attention"}) {
        if (config[key].flag()) config[key].refuse();
    }
    if (!config["is_causal"].flag(true)) config["is_causal"].refuse();
    for (const Field& type : config["layer_types"].items()) {
        if (type.string() != "full_attention") type.refuse();
    }
}

struct Sizes {
    uint32_t layers, context, vocabulary, width, feedForward, heads, kvHeads, headSize;
};

Sizes readSizes(const Field& config, const Family& family) {
    const auto size = [&](const char* key, uint32_t fallback = 0, uint32_t highest = maxDimension) {
        const Field field = config[key];
        return field.present() || fallback == 0 ? static_cast<uint32_t>(field.integer(1, highest)) : fallback;
    };
    Sizes sizes{};
    sizes.layers = size("num_hidden_layers", 0, maxLayers);
    sizes.context = size("max_position_embeddings", family.defaultContext, INT32_MAX);
    sizes.vocabulary = size("vocab_size");
    sizes.width = size("hidden_size");
    sizes.feedForward = size("intermediate_size");
    sizes.heads = size("num_attention_heads");
    sizes.kvHeads = size("num_key_value_heads", sizes.heads);
    sizes.headSize =
        size("head_dim", family.defaultHeadSize ? family.defaultHeadSize : sizes.width / sizes.heads);
    if (sizes.heads % sizes.kvHeads != 0) config["num_key_value_heads"].refuse();
    if (sizes.headSize % 2 != 0) config["head_dim"].orElse(config["num_attention_heads"]).refuse();
    return sizes;
}

gguf::Metadata hyperparameters(const Field& config, const Sizes& sizes) {
    gguf::Metadata keys;
    keys.set("block_count", Value::scalar(sizes.layers));
    keys.set("context_length", Value::scalar(sizes.context));
    keys.set("vocab_size", Value::scalar(sizes.vocabulary));
    keys.set("embedding_length", Value::scalar(sizes.width));
    keys.set("feed_forward_length", Value::scalar(sizes.feedForward));
    keys.set("attention.head_count", Value::scalar(sizes.heads));
    keys.set("attention.head_count_kv", Value::scalar(sizes.kvHeads));
    keys.set("attention.key_length", Value::scalar(sizes.headSize));
    keys.set("attention.value_length", Value::scalar(sizes.headSize));
    keys.set("attention.layer_norm_rms_epsilon", Value::scalar<float>(config["rms_norm_eps"].positive(1e-6)));
    return keys;
}

void addBlock(std::vector<TensorRule>& rules, uint32_t layer, const Sizes& sizes, const Features& features) {
    const auto add = [&](const char* source, const char* target, const std::vector<uint64_t>& shape,
                         bool bias = false, uint64_t interleavedRows = 0) {
        const std::string from = fmt::format("model.layers.{}.{}", layer, source);
        const std::string to = fmt::format("blk.{}.{}", layer, target);
        rules.push_back({from + ".weight", to + ".weight", shape, interleavedRows});
        if (bias) rules.push_back({from + ".bias", to + ".bias", {shape[0]}, interleavedRows});
    };
    const uint64_t queries = uint64_t{sizes.heads} * sizes.headSize;
    const uint64_t keys = uint64_t{sizes.kvHeads} * sizes.headSize;
    const uint64_t ropeRows = features.interleavesRope ? sizes.headSize : 0;

    add("input_layernorm", "attn_norm", {sizes.width});
    add("self_attn.q_proj", "attn_q", {queries, sizes.width}, features.qkvBias, ropeRows);
    add("self_attn.k_proj", "attn_k", {keys, sizes.width}, features.qkvBias, ropeRows);
    add("self_attn.v_proj", "attn_v", {keys, sizes.width}, features.qkvBias);
    if (features.qkNorm) {
        add("self_attn.q_norm", "attn_q_norm", {sizes.headSize});
        add("self_attn.k_norm", "attn_k_norm", {sizes.headSize});
    }
    add("self_attn.o_proj", "attn_output", {sizes.width, queries}, features.outputBias);
    add("post_attention_layernorm", "ffn_norm", {sizes.width});
    add("mlp.gate_proj", "ffn_gate", {sizes.feedForward, sizes.width}, features.feedForwardBias);
    add("mlp.up_proj", "ffn_up", {sizes.feedForward, sizes.width}, features.feedForwardBias);
    add("mlp.down_proj", "ffn_down", {sizes.width, sizes.feedForward}, features.feedForwardBias);
}

}  // namespace

Blueprint makeBlueprint(const Field& config) {
    const Family& family = findFamily(config);
    refuseUnsupportedSettings(config);
    const Features features = family.features(config);
    const Sizes sizes = readSizes(config, family);

    Blueprint blueprint{family.architecture, sizes.vocabulary, hyperparameters(config, sizes), {}, {}};
    addRope(blueprint, config, sizes.headSize, sizes.context);
    // Other programs read frequency factors in llama files only.
    if (!blueprint.computed.empty() && blueprint.architecture != "llama") ropeSettings(config).refuse();

    auto& rules = blueprint.tensors;
    rules.push_back({"model.embed_tokens.weight", "token_embd.weight", {sizes.vocabulary, sizes.width}});
    for (uint32_t layer = 0; layer < sizes.layers; ++layer) addBlock(rules, layer, sizes, features);
    rules.push_back({"model.norm.weight", "output_norm.weight", {sizes.width}});
    rules.push_back({.source = "lm_head.weight",
                     .target = "output.weight",
                     .shape = {sizes.vocabulary, sizes.width},
                     .optional = config["tie_word_embeddings"].flag()});
    return blueprint;
}

}  // namespace qs::convert
