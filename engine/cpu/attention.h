#pragma once

#include "cpu/kv_cache.h"
#include "cpu/workspace.h"

namespace qs::cpu {

struct AttentionData {
    std::span<const graph::BatchToken> tokens;
    const float* queries;
    const float* keys;  ///< Null if the cache has them, and the values, already.
    const float* values;
    KvCache cache;
    float* out;
    const float* sinks = nullptr;  ///< The op's, or the tokens' own.
    const float* biases = nullptr;
    int biasCount = 0;  ///< For each head of each token.
    const float* masks = nullptr;
    int maskWidth = 0;
};

ScratchSize attentionScratch(const graph::Attention& op, const graph::Limits& limits);

void runAttention(const graph::Attention& op, const AttentionData& data, const Workspace& workspace);

}  // namespace qs::cpu
