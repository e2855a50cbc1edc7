#pragma once

#include "compare/scoring.h"

namespace qs::compare {

/// Weights that stand in for a model's own.
using Swap = models::WeightTable;

struct Sweep {
    ModelPointer model;
    graph::CacheTypes cache = {};
    /// Decodes block formats to F16, a layer at a time. Block kernels round their input to bytes, and any
    /// change upstream rounds it anew, which is noise as large as one tensor's effect.
    bool inFloats = false;
};

/// Takes the model and all swaps through one layer after another, so each layer is loaded once and a swap
/// costs nothing below its first tensor. Scores each against `reference`, or against the model as it is if
/// that is null. An empty swap scores the model itself.
std::vector<Scores> scoreSwaps(Loader& loader, const Sweep& sweep, std::span<const Swap> swaps,
                               Passages passages, const Ending* reference, const Progress& progress);

}  // namespace qs::compare
