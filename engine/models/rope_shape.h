#pragma once

#include "models/hyperparameters.h"

namespace qs::models {

RopeShape readRope(const Keys& keys, const Habits& habits, const LayerShape& layer, int originalContext);

}  // namespace qs::models
