#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

Hyperparameters read(const Keys& keys) {
    return readGemma(keys, {.windowPeriod = 6, .plainRopeInWindows = true}, 62);
}

Value layer(Builder& b, Value hidden) {
    return sandwichLayer(b, hidden, {.normalisesHeads = true}, b.model().epsilon);
}

}  // namespace

const Family gemma3 = {{"gemma3"}, read, layer};

}  // namespace qs::models
