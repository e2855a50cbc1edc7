#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    return readHyperparameters(keys);
}

/// Queries, keys and values have biases, and keep the row order that they were trained in.
Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {});
}

}  // namespace

const Family qwen2 = {{"qwen2"}, read, layer};

}  // namespace qs::models
