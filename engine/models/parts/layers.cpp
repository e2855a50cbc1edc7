#include "models/parts.h"

namespace qs::models {

Value plainLayer(Builder& b, Value hidden, const AttentionStyle& style, const char* secondNorm) {
    hidden = attention(b, b.norm(hidden, "attn_norm"), style, hidden);
    return feedForward(b, b.norm(hidden, secondNorm), hidden);
}

Value sandwichLayer(Builder& b, Value hidden, const AttentionStyle& style, float outerEpsilon) {
    const auto addNormed = [&](Value added, const char* gain) {
        hidden = b.add(graph::RmsNorm{.input = added,
                                      .gain = b.require(gain, b.model().width),
                                      .epsilon = outerEpsilon,
                                      .residual = b.current(hidden)});
    };
    addNormed(attention(b, b.norm(hidden, "attn_norm"), style), "post_attention_norm.weight");
    addNormed(feedForward(b, b.norm(hidden, "ffn_norm")), "post_ffw_norm.weight");
    return hidden;
}

}  // namespace qs::models
