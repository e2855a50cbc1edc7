#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readGemma(keys, {.windowPeriod = 2, .window = 4096}, 46);
    model.attentionCap = static_cast<float>(keys.number("attn_logit_softcapping", 50));
    model.logitCap = static_cast<float>(keys.number("final_logit_softcapping", 30));
    return model;
}

Value layer(Builder& b, Value hidden) {
    return sandwichLayer(b, hidden, {}, b.model().epsilon);
}

}  // namespace

const Family gemma2 = {{"gemma2"}, read, layer};

}  // namespace qs::models
