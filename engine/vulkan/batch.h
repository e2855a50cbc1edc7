#pragma once

#include "graph/backend.h"

namespace qs::vulkan {

/// A row of the table that tells shaders about the batch. It matches shaders/include/common.glsl.
struct TokenEntry {
    int32_t token;
    int32_t sequence;
    int32_t position;
    int32_t selected;  ///< In entry i, the index of the token that is output i.
};

/// All that recorded commands may depend on. They run again for any batch of the same shape.
struct BatchShape {
    int tokens = 0;
    int outputs = 0;
    int reach = 0;       ///< Above every position; see attentionReach().
    bool oneRun = true;  ///< Whether the tokens follow each other in one sequence.
    bool outputsInOneRun = true;
    bool timed = false;  ///< Whether each node lies between two stamps.
    bool operator==(const BatchShape&) const = default;
};

/// Fills in an entry for each token, and after those one for each output.
BatchShape describeBatch(const graph::Batch& batch, const graph::Limits& limits, TokenEntry* entries);

}  // namespace qs::vulkan
