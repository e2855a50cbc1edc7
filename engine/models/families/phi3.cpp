#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys, {.windowPeriod = 0, .hasLongRope = true});
    model.fusesGate = true;
    return model;
}

Value layer(Builder& b, Value hidden) {
    return plainLayer(b, hidden, {});
}

}  // namespace

const Family phi3 = {{"phi3"}, read, layer};

}  // namespace qs::models
