#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys, {.windowPeriod = 2, .roundsYarnRamp = false});
    readExperts(keys, model);
    model.activation = Activation::ClampedSilu;
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {.hasSinks = true}, "post_attention_norm");
}

}  // namespace

const Family gptOss = {{"gpt-oss"}, read, layer};

}  // namespace qs::models
