#include "models/family.h"

namespace qs::models {
namespace {

/// Each query and key head is normalised before it is turned.
Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const Value queries = b.rope(b.headNorm(b.queries(normed), "attn_q_norm"), RopePairs::Halves);
    const Value keys = b.rope(b.headNorm(b.keys(normed), "attn_k_norm"), RopePairs::Halves);
    return b.feedForward(b.attend(queries, keys, b.values(normed), hidden));
}

}  // namespace

const Family qwen3 = {"qwen3", layer};

}  // namespace qs::models
