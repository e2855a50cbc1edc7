#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys);
    readExperts(keys, model);
    return model;
}

/// Conversion reorders the query and key rows so that neighbours turn together.
Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {RopePairs::Adjacent});
}

}  // namespace

const Family llama = {{"llama"}, read, layer};

}  // namespace qs::models
