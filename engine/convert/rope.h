#pragma once

#include "convert/family.h"

namespace qs::convert {

/// The older rope_scaling or the newer rope_parameters, whichever transformers would use.
Field ropeSettings(const Field& config);

/// Adds the rope.* keys and, for Llama 3's scaling, the tensor of frequency factors.
void addRope(Blueprint& blueprint, const Field& config, uint32_t headSize, uint32_t context);

}  // namespace qs::convert
