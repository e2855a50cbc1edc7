#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys, {.windowPeriod = 0, .hasRecurrentLayers = true});
    readExperts(keys, model, keys.countOrNone("leading_dense_block_count", maxLayers));
    model.experts.epsilon = 1e-6F;
    model.recurrent.taps = readTaps(keys, "shortconv.l_cache");
    // Despite its name, this is the last norm.
    model.outputNorm = "/token_embd_norm";
    return model;
}

Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    hidden = b.shape().recurrent ? shortConvolution(b, normed, hidden)
                                 : attention(b, normed, {.normalisesHeads = true}, hidden);
    return feedForward(b, b.norm(hidden, "ffn_norm"), hidden);
}

}  // namespace

const Family lfm2 = {{"lfm2", "lfm2moe"}, read, layer};

}  // namespace qs::models
