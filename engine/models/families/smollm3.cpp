#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

/// Unless the file says which layers have no RoPE, every fourth has none.
Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    if (keys.isList("attention.rope_pattern")) return model;
    for (size_t index = 3; index < model.layers.size(); index += 4) model.layers[index].rope = {};
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {RopePairs::Adjacent});
}

}  // namespace

const Family smollm3 = {{"smollm3"}, read, layer};

}  // namespace qs::models
