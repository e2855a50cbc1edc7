#pragma once

// Metadata that several families have, beyond what all do.

#include "models/hyperparameters.h"

namespace qs::models {

/// Gives the layers from `firstLayer` on their experts, if the file has any.
void readExperts(const Keys& keys, Hyperparameters& model, int firstLayer = 0);
/// The length of a convolution.
int readTaps(const Keys& keys, const char* key);
/// The Gemma with `layersOf27b` layers scales its scores in a way that no key states.
Hyperparameters readGemma(const Keys& keys, const Habits& habits, size_t layersOf27b = 0);
/// Gated delta nets between layers of attention, with experts and a shared one if the file has any.
Hyperparameters readDeltaHybrid(const Keys& keys);

}  // namespace qs::models
