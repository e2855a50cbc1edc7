#include "models/family.h"

namespace qs::models {
namespace {

/// Queries, keys and values have biases, and keep the row order that they were trained in.
Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const Value queries = b.rope(b.queries(normed), RopePairs::Halves);
    const Value keys = b.rope(b.keys(normed), RopePairs::Halves);
    return b.feedForward(b.attend(queries, keys, b.values(normed), hidden));
}

}  // namespace

const Family qwen2 = {"qwen2", layer};

}  // namespace qs::models
