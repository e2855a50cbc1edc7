#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    readExperts(keys, model);
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {.normalisesHeads = true});
}

}  // namespace

const Family qwen3 = {{"qwen3", "qwen3moe", "qwen3vl"}, read, layer};

}  // namespace qs::models
