#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    const auto factor = [&](const char* key) {
        const double stated = keys.number(key, 0);
        return stated > 0 ? static_cast<float>(stated) : 1;
    };
    model.embeddingScale = factor("embedding_scale");
    model.residualScale = factor("residual_scale");
    model.logitScale = 1 / factor("logit_scale");
    // This family's files use that key to switch RoPE off.
    for (LayerShape& layer : model.layers) {
        if (!keys.flag("rope.scaling.finetuned", true)) layer.rope = {};
    }
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {RopePairs::Adjacent});
}

}  // namespace

const Family granite = {{"granite"}, read, layer};

}  // namespace qs::models
