#include <cmath>

#include "base/error.h"
#include "convert/family.h"
#include "convert/parts.h"
#include "convert/rope.h"

namespace qs::convert {
namespace {

struct DeltaShape {
    uint32_t taps;
    uint32_t keyHeads;
    uint32_t valueHeads;
    uint32_t headSize;
};

DeltaShape readDeltaShape(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    constexpr uint32_t highest = 1 << 12;
    const DeltaShape delta = {readSize(config["linear_conv_kernel_dim"], 4, highest),
                              readSize(config["linear_num_key_heads"], 16, highest),
                              readSize(config["linear_num_value_heads"], 32, highest),
                              readSize(config["linear_key_head_dim"], 128, highest)};
    if (delta.valueHeads % delta.keyHeads != 0) config["linear_num_value_heads"].refuse();
    if (readSize(config["linear_value_head_dim"], 128) != delta.headSize)
        config["linear_value_head_dim"].refuse();
    blueprint.set("ssm.conv_kernel", delta.taps);
    blueprint.set("ssm.state_size", delta.headSize);
    blueprint.set("ssm.group_count", delta.keyHeads);
    blueprint.set("ssm.time_step_rank", delta.valueHeads);
    blueprint.set("ssm.inner_size", delta.valueHeads * delta.headSize);
    return delta;
}

void addDeltaNet(const Block& layer, const DeltaShape& delta) {
    const Block block{layer.blueprint, layer.from + "linear_attn.", layer.to};
    const uint64_t width = block.blueprint.sizes.width;
    const uint64_t heads = delta.valueHeads;
    const uint64_t pairs = uint64_t{2} * delta.keyHeads * delta.headSize;
    const uint64_t values = heads * delta.headSize;
    // A checkpoint keeps each key head's value heads together. In GGUF, the key heads take turns.
    const auto order = [&](uint64_t size, uint64_t first = 0) {
        return Shuffle{delta.keyHeads, heads / delta.keyHeads, size, first};
    };

    block.add("attn_qkv_gate.weight", {pairs + 2 * values, width},
              {block.take("in_proj_qkv.weight", {pairs + values, width}, order(delta.headSize, pairs)),
               block.take("in_proj_z.weight", {values, width}, order(delta.headSize))});
    const Piece taps =
        block.take("conv1d.weight", {pairs + values, 1, delta.taps}, order(delta.headSize, pairs));
    block.add("ssm_conv1d.weight", {pairs + values, delta.taps}, {taps}).needsF32 = true;
    block.add("ssm_beta_alpha.weight", {2 * heads, width},
              {block.take("in_proj_b.weight", {heads, width}, order(1)),
               block.take("in_proj_a.weight", {heads, width}, order(1))});
    const auto decayRate = [](float logarithm) { return -std::exp(logarithm); };
    block.add("ssm_a", {heads}, {block.take("A_log", {heads}, order(1))}).adjust = decayRate;
    block.add("ssm_dt.bias", {heads}, {block.take("dt_bias", {heads}, order(1))});
    // This norm alone is stored without an offset.
    block.weight("norm", "ssm_norm", {delta.headSize});
    block.weight("out_proj", "ssm_out", {width, values}).columnOrder = order(delta.headSize);
}

/// One of full attention if there is no `delta`.
void addLayer(const Block& block, const DeltaShape* delta) {
    block.norm("input_layernorm", "attn_norm", block.blueprint.sizes.width);
    if (delta) {
        addDeltaNet(block, *delta);
    } else {
        addAttention(block, {.normalisesHeads = true, .gatesBesideQueries = true});
    }
    block.norm("post_attention_layernorm", "post_attention_norm", block.blueprint.sizes.width);
    addFeedForward(block);
}

/// The layer that guesses a token ahead follows the others. Returns whether the checkpoint has one.
bool addPredictionLayer(Blueprint& blueprint) {
    const std::string to = Block::layer(blueprint, blueprint.sizes.layers).to;
    const Block head{blueprint, "mtp.", to + "nextn."};
    if (!head.has("fc.weight")) {
        // transformers keeps the setting but drops the weights, so most fine-tunes are like this.
        if (const Field stated = blueprint.config["mtp_num_hidden_layers"];
            stated.present() && stated.number() > 0) {
            blueprint.notes.push_back(message(
                "config.json names a prediction layer, but the weights lack it. The model runs without."));
        }
        return false;
    }
    const uint64_t width = blueprint.sizes.width;
    head.norm("pre_fc_norm_embedding", "enorm", width);
    head.norm("pre_fc_norm_hidden", "hnorm", width);
    head.weight("fc", "eh_proj", {width, 2 * width});
    addLayer({blueprint, "mtp.layers.0.", to}, nullptr);
    head.norm("norm", "shared_head_norm", width);
    blueprint.set("block_count", blueprint.sizes.layers + 1);
    blueprint.set<uint32_t>("nextn_predict_layers", 1);
    return true;
}

void describe(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    requireSilu(config["hidden_act"]);
    requireSilu(config["output_gate_type"]);
    requireOff(config["attention_bias"]);
    addRope(blueprint, {.share = 0.25, .hasSections = true});
    const DeltaShape delta = readDeltaShape(blueprint);
    const uint32_t period = readSize(config["full_attention_interval"], 4);
    std::vector<bool> recurrent = readOtherLayers(blueprint, period);
    for (uint32_t layer = 0; layer < blueprint.sizes.layers; ++layer) {
        addLayer(Block::layer(blueprint, layer), recurrent[layer] ? &delta : nullptr);
    }
    if (addPredictionLayer(blueprint)) recurrent.push_back(false);
    blueprint.set("full_attention_interval", period);
    blueprint.set("attention.recurrent_layers", gguf::Value::array(recurrent));
}

}  // namespace

const Family qwen35 = {.architecture = "qwen35",
                       .classes = {"Qwen3_5ForCausalLM", "Qwen3_5ForConditionalGeneration"},
                       .defaults = {.context = 32768, .kvHeads = 4, .headSize = 256},
                       .describe = describe,
                       .otherLayerType = "linear_attention",
                       .normOffset = 1};

}  // namespace qs::convert
