#include "models/family.h"

namespace qs::models {
namespace {

/// Each query and key head is normalised before it is turned.
Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const Value queries = b.rope(b.queries(normed), RopePairs::Halves, "attn_q_norm");
    const Value keys = b.rope(b.keys(normed), RopePairs::Halves, "attn_k_norm");
    return b.feedForward(b.attend(queries, keys, b.values(normed), hidden));
}

}  // namespace

const Family qwen3 = {"qwen3", layer};

}  // namespace qs::models
