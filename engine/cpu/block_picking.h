#pragma once

#include "cpu/workspace.h"
#include "graph/backend.h"

namespace qs::cpu {

struct PickingData {
    std::span<const graph::BatchToken> tokens;
    const float* queries;
    int heads;
    const float* keys;
    const float* angles;
    int pairs;
    const float* gain;
    float* caches;       ///< One for each sequence.
    size_t cacheFloats;  ///< Of each.
    float* masks;
    int maskWidth;
};

/// Throws if the context is longer than a mask.
ScratchSize pickingScratch(const graph::PickBlocks& op, const graph::Limits& limits);

void pickBlocks(const graph::PickBlocks& op, const PickingData& data, const Workspace& workspace);

}  // namespace qs::cpu
