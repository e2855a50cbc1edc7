#include <fmt/core.h>

#include <optional>

#include "convert/family.h"
#include "convert/parts.h"
#include "convert/rope.h"

namespace qs::convert {
namespace {

constexpr uint32_t maxExperts = 1024;

struct Experts {
    uint32_t count;
    uint32_t size;
};

Experts readExperts(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    // Readers take every layer to have experts, and the chosen ones' weights to add up to 1.
    if (!config["norm_topk_prob"].flag()) config["norm_topk_prob"].refuse();
    if (!config["mlp_only_layers"].items().empty()) config["mlp_only_layers"].refuse();
    if (readSize(config["decoder_sparse_step"], 1) != 1) config["decoder_sparse_step"].refuse();
    const Experts experts = {
        readSize(config["num_local_experts"].orElse(config["num_experts"]), 0, maxExperts),
        readSize(config["moe_intermediate_size"])};
    blueprint.set("expert_count", experts.count);
    blueprint.set("expert_used_count", readSize(config["num_experts_per_tok"], 0, experts.count));
    blueprint.set("expert_feed_forward_length", experts.size);
    return experts;
}

void addSingleExperts(const Block& block, const Experts& experts) {
    const uint64_t width = block.blueprint.sizes.width;
    for (const std::string role : {"gate", "up", "down"}) {
        const Shape shape = role == "down" ? Shape{width, experts.size} : Shape{experts.size, width};
        std::vector<Piece> pieces;
        pieces.reserve(experts.count);
        for (uint32_t expert = 0; expert < experts.count; ++expert) {
            pieces.push_back(block.take(fmt::format("mlp.experts.{}.{}_proj.weight", expert, role), shape));
        }
        block.add("ffn_" + role + "_exps.weight", {experts.count, shape[0], shape[1]}, std::move(pieces));
    }
}

/// One tensor has each expert's gate rows and then its up rows; another has all the down matrices.
void addFusedExperts(const Block& block, const Experts& experts, const std::string& ending) {
    const uint64_t width = block.blueprint.sizes.width;
    const uint64_t size = experts.size;
    const Piece both = block.take("mlp.experts.gate_up_proj" + ending, {experts.count, 2 * size, width});
    for (const uint64_t half : {0, 1}) {
        std::vector<Piece> pieces;
        pieces.reserve(experts.count);
        for (uint64_t expert = 0; expert < experts.count; ++expert) {
            pieces.push_back({both.source, (2 * expert + half) * size, size});
        }
        block.add(half == 0 ? "ffn_gate_exps.weight" : "ffn_up_exps.weight", {experts.count, size, width},
                  std::move(pieces));
    }
    const Shape down = {experts.count, width, size};
    block.add("ffn_down_exps.weight", down, {block.take("mlp.experts.down_proj" + ending, down)});
}

void addExperts(const Block& block, const Experts& experts) {
    block.weight("mlp.gate", "ffn_gate_inp", {experts.count, block.blueprint.sizes.width}).needsF32 = true;
    for (const std::string ending : {"", ".weight"}) {
        if (block.has("mlp.experts.gate_up_proj" + ending)) return addFusedExperts(block, experts, ending);
    }
    addSingleExperts(block, experts);
}

void addLayers(Blueprint& blueprint, const AttentionStyle& style,
               const std::optional<Experts>& experts = {}) {
    requireSilu(blueprint.config["hidden_act"]);
    if (!style.qkvBias) requireOff(blueprint.config["attention_bias"]);
    addRope(blueprint);
    for (uint32_t layer = 0; layer < blueprint.sizes.layers; ++layer) {
        const Block block = Block::layer(blueprint, layer);
        addNormedAttention(block, style);
        if (experts) {
            addExperts(block, *experts);
        } else {
            addFeedForward(block);
        }
    }
}

}  // namespace

const Family qwen2 = {"qwen2", {"Qwen2ForCausalLM"}, {.context = 32768}, [](Blueprint& blueprint) {
                          addLayers(blueprint, {.qkvBias = true});
                      }};

const Family qwen3 = {
    "qwen3", {"Qwen3ForCausalLM"}, {.context = 32768, .headSize = 128}, [](Blueprint& blueprint) {
        addLayers(blueprint, {.normalisesHeads = true});
    }};

const Family qwen3moe = {
    "qwen3moe",
    {"Qwen3MoeForCausalLM"},
    {.context = 32768, .feedForward = 6144, .kvHeads = 4},
    [](Blueprint& blueprint) { addLayers(blueprint, {.normalisesHeads = true}, readExperts(blueprint)); }};

}  // namespace qs::convert
