#include "convert/family.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"
#include "convert/parts.h"

namespace qs::convert {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t maxLayers = 512;

constexpr std::array families = {&llama, &qwen2, &qwen3, &qwen3moe, &qwen35, &gemma3};

const Family& findFamily(const Field& config) {
    const auto classes = config["architectures"].items();
    const std::string name = (classes.empty() ? config["architectures"] : classes.front()).string();
    std::vector<std::string_view> known;
    for (const Family* family : families) {
        if (std::ranges::contains(family->classes, name)) return *family;
        known.append_range(family->classes);
    }
    throw Error("The architecture {} cannot be converted. These can: {}.", name,
                joinNames(known, std::identity()));
}

/// Empty if the weights are plain.
std::string quantizationMethod(const fs::path& folder, const Field& config) {
    const Field settings = config["quantization_config"].orElse(config["text_config"]["quantization_config"]);
    if (settings["quant_method"].present()) return settings["quant_method"].string();
    // Older tools name no method, or keep their settings in a file of their own.
    if (settings["load_in_4bit"].flag() || settings["load_in_8bit"].flag()) return "bitsandbytes";
    if (config["quantization"].isObject()) return "MLX";
    for (const auto& [file, method] :
         {std::pair{"quantize_config.json", "GPTQ"}, std::pair{"quant_config.json", "AWQ"},
          std::pair{"hf_quant_config.json", "ModelOpt"}}) {
        if (std::error_code ignored; fs::exists(folder / file, ignored)) return method;
    }
    if (settings.present()) settings.refuse();
    return {};
}

void refuseUnsupportedSettings(const Field& config, const Family& family) {
    for (const char* key : {"use_sliding_window", "rope_interleaved", "use_bidirectional_attention"}) {
        requireOff(config[key]);
    }
    if (!config["is_causal"].flag(true)) config["is_causal"].refuse();
    for (const Field& type : config["layer_types"].items()) {
        if (type.string() != "full_attention" && type.string() != family.otherLayerType) type.refuse();
    }
}

Sizes readSizes(const Field& config, const Sizes& defaults) {
    Sizes sizes;
    sizes.layers = readSize(config["num_hidden_layers"], defaults.layers, maxLayers);
    sizes.context = readSize(config["max_position_embeddings"], defaults.context, INT32_MAX);
    sizes.vocabulary = readSize(config["vocab_size"], defaults.vocabulary);
    sizes.width = readSize(config["hidden_size"], defaults.width);
    sizes.feedForward = readSize(config["intermediate_size"], defaults.feedForward);
    sizes.heads = readSize(config["num_attention_heads"], defaults.heads);
    sizes.kvHeads =
        readSize(config["num_key_value_heads"], defaults.kvHeads ? defaults.kvHeads : sizes.heads);
    sizes.headSize =
        readSize(config["head_dim"], defaults.headSize ? defaults.headSize : sizes.width / sizes.heads);
    if (sizes.heads % sizes.kvHeads != 0) config["num_key_value_heads"].refuse();
    if (sizes.headSize % 2 != 0) config["head_dim"].orElse(config["num_attention_heads"]).refuse();
    return sizes;
}

void addCommonKeys(Blueprint& blueprint) {
    const Sizes& sizes = blueprint.sizes;
    blueprint.set("block_count", sizes.layers);
    blueprint.set("context_length", sizes.context);
    blueprint.set("vocab_size", sizes.vocabulary);
    blueprint.set("embedding_length", sizes.width);
    blueprint.set("feed_forward_length", sizes.feedForward);
    blueprint.set("attention.head_count", sizes.heads);
    blueprint.set("attention.head_count_kv", sizes.kvHeads);
    blueprint.set("attention.key_length", sizes.headSize);
    blueprint.set("attention.value_length", sizes.headSize);
    blueprint.set<float>("attention.layer_norm_rms_epsilon", blueprint.config["rms_norm_eps"].positive(1e-6));
}

/// Versions of transformers put "language_model." at different places in the names.
std::string textOnlyName(std::string name) {
    constexpr std::string_view wrapper = "language_model.";
    for (size_t at = 0; (at = name.find(wrapper, at)) != std::string::npos;) name.erase(at, wrapper.size());
    return name.starts_with("model.mtp.") ? name.substr(name.find('.') + 1) : name;
}

bool isForVision(std::string_view name) {
    if (name.starts_with("model.")) name.remove_prefix(name.find('.') + 1);
    return name.starts_with("visual.") || name.starts_with("vision_tower.") ||
           name.starts_with("multi_modal_projector.");
}

void addTextTensors(Blueprint& blueprint, SourceTensors stored) {
    size_t visionTensors = 0;
    uint64_t visionBytes = 0;
    for (auto& [storedName, tensor] : stored) {
        const std::string name = textOnlyName(storedName);
        // Older checkpoints store these, though they follow from the configuration.
        if (name.ends_with(".rotary_emb.inv_freq")) continue;
        if (isForVision(name)) {
            ++visionTensors;
            visionBytes += tensor.data.size();
        } else if (!blueprint.unclaimed.emplace(name, std::move(tensor)).second) {
            throw Error("The weights hold the tensor {} under two names. Download the model again.", name);
        }
    }
    if (visionTensors == 0) return;
    blueprint.notes.push_back(
        message("The vision weights ({} tensors, {}) are left out, so the file takes only text.",
                visionTensors, formatBytes(visionBytes)));
}

}  // namespace

Blueprint makeBlueprint(const fs::path& folder, const Field& config) {
    const Family& family = findFamily(config);
    if (const std::string method = quantizationMethod(folder, config); !method.empty()) {
        throw Error("This checkpoint is already quantized with {}. Convert the original model instead.",
                    method);
    }
    const Field text = config["text_config"].orElse(config);
    refuseUnsupportedSettings(text, family);
    Blueprint blueprint{family.architecture, text, readSizes(text, family.defaults), family.normOffset};
    addCommonKeys(blueprint);
    addTextTensors(blueprint, readSafetensors(folder));

    const Block model{blueprint, "", ""};
    const Shape table = {blueprint.sizes.vocabulary, blueprint.sizes.width};
    model.weight("model.embed_tokens", "token_embd", table);
    family.describe(blueprint);
    model.norm("model.norm", "output_norm", blueprint.sizes.width);
    const bool tied =
        config["tie_word_embeddings"].flag(family.tiesByDefault) || text["tie_word_embeddings"].flag();
    if (!tied || model.has("lm_head.weight")) model.weight("lm_head", "output", table);

    if (!blueprint.unclaimed.empty()) {
        throw Error("The tensor {} has no place in the {} model that config.json describes.",
                    blueprint.unclaimed.begin()->second.name, blueprint.architecture);
    }
    return blueprint;
}

}  // namespace qs::convert
