#pragma once

#include "convert/blueprint.h"

namespace qs::convert {

struct RopeStyle {
    double base = 1e4;  ///< Where config.json is silent.
    /// How much of a head turns, likewise. Families that turn all of it allow nothing else.
    double share = 1;
    bool hasSections = false;
    bool takesFactors = false;  ///< Other programs read Llama 3's frequency factors in llama files only.
};

/// Adds the rope.* keys of full attention and, for Llama 3's scaling, the tensor of frequency factors.
void addRope(Blueprint& blueprint, const RopeStyle& style = {});

}  // namespace qs::convert
