#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    const char* key = "attention.temperature_scale";
    model.queryGrowth = static_cast<float>(keys.number(key, 0));
    // The growth comes with the angles, so it reaches only what they turn.
    for (const LayerShape& layer : model.layers) {
        if (model.queryGrowth > 0 && 2 * std::ssize(layer.rope.frequencies) < layer.attention.keySize)
            keys.refuse(key);
    }
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {RopePairs::Adjacent});
}

}  // namespace

const Family mistral3 = {{"mistral3"}, read, layer};

}  // namespace qs::models
