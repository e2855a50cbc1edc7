#pragma once

#include "graph/backend.h"
#include "vulkan/batch.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

/// Throws an Error if the device cannot run this shape.
size_t attentionCacheBytes(const graph::Attention& op, const graph::Limits& limits);
size_t attentionScratchBytes(const graph::Attention& op, const graph::Limits& limits,
                             const Features& features);

/// Adds the parts of `cache` that hold the first `positions` of sequence 0.
void listCacheParts(const graph::Attention& op, const graph::Limits& limits, Slice cache, int positions,
                    std::vector<Slice>& parts);

/// Rounds a count of positions up, so that many tokens in a row share their recorded commands.
int attentionReach(int positions, const graph::Limits& limits);

struct AttentionCall {
    const graph::Attention& op;
    const graph::Limits& limits;
    BatchShape batch;
    Slice entries;  ///< A TokenEntry for each token.
    Slice queries;
    Slice keys;  ///< None if the cache has them, and the values, already.
    Slice values;
    Slice cache;  ///< All zeros at first.
    Slice scratch;
    Slice out;
    Slice sinks = {};  ///< The op's, or the tokens' own.
    Slice biases = {};
    Slice masks = {};
};

void recordAttention(Recorder& recorder, const AttentionCall& call);

}  // namespace qs::vulkan
