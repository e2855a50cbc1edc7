#include "models/family.h"

namespace qs::models {
namespace {

/// Conversion reorders the query and key rows so that neighbours turn together.
Value layer(Builder& b, Value hidden) {
    const Value normed = b.norm(hidden, "attn_norm");
    const Value queries = b.rope(b.queries(normed), RopePairs::Adjacent);
    const Value keys = b.rope(b.keys(normed), RopePairs::Adjacent);
    return b.feedForward(b.attend(queries, keys, b.values(normed), hidden));
}

}  // namespace

const Family llama = {"llama", layer};

}  // namespace qs::models
