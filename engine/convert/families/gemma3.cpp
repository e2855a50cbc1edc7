#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "convert/family.h"
#include "convert/parts.h"
#include "convert/rope.h"

namespace qs::convert {
namespace {

void addWindows(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    constexpr uint32_t usualPeriod = 6;
    const std::vector<bool> slides =
        readOtherLayers(blueprint, readSize(config["sliding_window_pattern"], usualPeriod));
    if (!std::ranges::contains(slides, true)) return;
    blueprint.set("attention.sliding_window", readSize(config["sliding_window"], 4096, INT32_MAX));
    if (slides != allButEvery(usualPeriod, blueprint.sizes.layers)) {
        blueprint.set("attention.sliding_window_pattern", gguf::Value::array(slides));
    }
    // Readers never scale the positions within a window.
    const Field rope = config["rope_parameters"]["sliding_attention"];
    if (rope["rope_type"].present() && rope["rope_type"].string() != "default") rope["rope_type"].refuse();
    blueprint.set<float>("rope.freq_base_swa",
                         rope["rope_theta"].orElse(config["rope_local_base_freq"]).positive(1e4));
}

/// Readers take no scale for the attention scores from the file. They assume that of the published sizes,
/// and the queries make up for any other.
float queryFactor(Blueprint& blueprint) {
    const Sizes& sizes = blueprint.sizes;
    constexpr uint32_t layersOf27b = 62;
    const double assumed = sizes.layers == layersOf27b ? sizes.width / sizes.heads : sizes.headSize;
    const double stated = blueprint.config["query_pre_attn_scalar"].positive(256);
    if (stated != assumed) {
        blueprint.notes.push_back(message(
            "GGUF cannot record a query_pre_attn_scalar of {}, so it is folded into attn_q_norm.", stated));
    }
    return static_cast<float>(std::sqrt(assumed / stated));
}

void describe(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    const Field activation = config["hidden_activation"];
    if (activation.present() && activation.string() != "gelu_pytorch_tanh") activation.refuse();
    if (config["attn_logit_softcapping"].present()) config["attn_logit_softcapping"].refuse();
    requireOff(config["attention_bias"]);
    if (const Field cap = config["final_logit_softcapping"]; cap.present()) {
        blueprint.set<float>("final_logit_softcapping", cap.positive());
    }
    addRope(blueprint, {.base = 1e6});
    addWindows(blueprint);

    const AttentionStyle style = {.normalisesHeads = true, .queryFactor = queryFactor(blueprint)};
    const uint64_t width = blueprint.sizes.width;
    for (uint32_t layer = 0; layer < blueprint.sizes.layers; ++layer) {
        const Block block = Block::layer(blueprint, layer);
        block.norm("input_layernorm", "attn_norm", width);
        addAttention(block, style);
        block.norm("post_attention_layernorm", "post_attention_norm", width);
        block.norm("pre_feedforward_layernorm", "ffn_norm", width);
        addFeedForward(block);
        block.norm("post_feedforward_layernorm", "post_ffw_norm", width);
    }
}

}  // namespace

// The published models that see images leave most of their sizes to the defaults.
const Family gemma3 = {.architecture = "gemma3",
                       .classes = {"Gemma3ForCausalLM", "Gemma3ForConditionalGeneration"},
                       .defaults = {.layers = 26,
                                    .context = 131072,
                                    .vocabulary = 262208,
                                    .width = 2304,
                                    .feedForward = 9216,
                                    .heads = 8,
                                    .kvHeads = 4,
                                    .headSize = 256},
                       .describe = describe,
                       .otherLayerType = "sliding_attention",
                       .normOffset = 1,
                       .tiesByDefault = true};

}  // namespace qs::convert
