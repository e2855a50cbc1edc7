#include "convert/parts.h"

namespace qs::convert {

void addAttention(const Block& block, const AttentionStyle& style) {
    const Sizes& sizes = block.blueprint.sizes;
    const uint64_t queries = uint64_t{sizes.heads} * sizes.headSize;
    const uint64_t keys = uint64_t{sizes.kvHeads} * sizes.headSize;
    const Shuffle order = style.interleavesRope ? Shuffle{2, sizes.headSize / 2} : Shuffle{};

    block.linear("self_attn.q_proj", "attn_q", {queries * (style.gatesBesideQueries ? 2 : 1), sizes.width},
                 style.qkvBias, order);
    block.linear("self_attn.k_proj", "attn_k", {keys, sizes.width}, style.qkvBias, order);
    block.linear("self_attn.v_proj", "attn_v", {keys, sizes.width}, style.qkvBias);
    if (style.normalisesHeads) {
        block.norm("self_attn.q_norm", "attn_q_norm", sizes.headSize, style.queryFactor);
        block.norm("self_attn.k_norm", "attn_k_norm", sizes.headSize);
    }
    block.linear("self_attn.o_proj", "attn_output", {sizes.width, queries}, style.outputBias);
}

void addFeedForward(const Block& block, bool hasBias) {
    const Sizes& sizes = block.blueprint.sizes;
    block.linear("mlp.gate_proj", "ffn_gate", {sizes.feedForward, sizes.width}, hasBias);
    block.linear("mlp.up_proj", "ffn_up", {sizes.feedForward, sizes.width}, hasBias);
    block.linear("mlp.down_proj", "ffn_down", {sizes.width, sizes.feedForward}, hasBias);
}

void addNormedAttention(const Block& block, const AttentionStyle& style) {
    block.norm("input_layernorm", "attn_norm", block.blueprint.sizes.width);
    addAttention(block, style);
    block.norm("post_attention_layernorm", "ffn_norm", block.blueprint.sizes.width);
}

std::vector<bool> allButEvery(uint32_t period, uint32_t layers) {
    std::vector<bool> marks(layers);
    for (uint32_t layer = 0; layer < layers; ++layer) marks[layer] = (layer + 1) % period != 0;
    return marks;
}

std::vector<bool> readOtherLayers(const Blueprint& blueprint, uint32_t period) {
    const Field types = blueprint.config["layer_types"];
    if (!types.present()) return allButEvery(period, blueprint.sizes.layers);
    std::vector<bool> marks;
    for (const Field& type : types.items()) marks.push_back(type.string() != "full_attention");
    if (marks.size() != blueprint.sizes.layers) types.refuse();
    return marks;
}

void requireOff(const Field& flag) {
    if (flag.flag()) flag.refuse();
}

void requireSilu(const Field& activation) {
    if (!activation.present()) return;
    if (activation.string() != "silu" && activation.string() != "swish") activation.refuse();
}

}  // namespace qs::convert
