#include "convert/family.h"
#include "convert/parts.h"
#include "convert/rope.h"

namespace qs::convert {
namespace {

void describe(Blueprint& blueprint) {
    const Field& config = blueprint.config;
    requireSilu(config["hidden_act"]);
    addRope(blueprint, {.takesFactors = true});
    const bool bias = config["attention_bias"].flag();
    for (uint32_t layer = 0; layer < blueprint.sizes.layers; ++layer) {
        const Block block = Block::layer(blueprint, layer);
        addNormedAttention(block, {.interleavesRope = true, .qkvBias = bias, .outputBias = bias});
        addFeedForward(block, config["mlp_bias"].flag());
    }
}

}  // namespace

const Family llama = {"llama", {"LlamaForCausalLM"}, {.context = 2048}, describe};

}  // namespace qs::convert
