#include "models/parts.h"

namespace qs::models {
namespace {

using namespace graph;

Value turned(Builder& b, Value heads, const AttentionStyle& style, const char* gain, float growth) {
    const int size = b.shape().attention.keySize;
    const float epsilon = b.model().epsilon;
    const auto weight = style.normalisesHeads ? std::optional(b.require(gain, size)) : std::nullopt;
    if (b.shape().rope.frequencies.empty())
        return weight ? b.add(RmsNorm{heads, weight, epsilon, size}) : heads;
    return b.add(Rope{heads, b.angles(growth), size, style.pairs,
                      weight ? std::optional(HeadNorm{*weight, epsilon}) : std::nullopt});
}

/// The matrices for queries, keys and values, which a file may hold as one.
std::array<Matrix, 3> inputMatrices(const Builder& b, const AttentionStyle& style) {
    const AttentionShape& shape = b.shape().attention;
    const int queries =
        shape.heads * shape.keySize * (style.gate == AttentionStyle::Gate::BesideQueries ? 2 : 1);
    const int keys = shape.kvHeads * shape.keySize;
    const int values = shape.kvHeads * shape.valueSize;
    if (!b.has("attn_qkv.weight")) return {{{"attn_q", queries}, {"attn_k", keys}, {"attn_v", values}}};
    const int all = queries + keys + values;
    return {{{"attn_qkv", queries, 0, all},
             {"attn_qkv", keys, queries, all},
             {"attn_qkv", values, queries + keys, all}}};
}

SharedCache ownKeysAndValues(Builder& b, Value normed, const AttentionStyle& style, const Matrix& forKeys,
                             const Matrix& forValues) {
    const Value plainKeys = b.project(normed, forKeys);
    const Value keys = turned(b, plainKeys, style, "attn_k_norm.weight", 0);
    const bool keysServe =
        style.normalisesValues && forKeys.rows == forValues.rows && !b.has(forValues.name + ".weight");
    const Value values = keysServe ? plainKeys : b.project(normed, forValues);
    if (!style.normalisesValues) return {keys, values};
    return {keys, b.add(RmsNorm{values, {}, b.model().epsilon, b.shape().attention.valueSize})};
}

}  // namespace

Value attention(Builder& b, Value normed, const AttentionStyle& style, std::optional<Value> residual) {
    const LayerShape& layer = b.shape();
    const int size = layer.attention.keySize;
    const auto matrices = inputMatrices(b, style);
    Value queries = b.project(normed, matrices[0]);
    std::optional<Value> gate;
    if (style.gate == AttentionStyle::Gate::BesideQueries) {
        gate = b.add(Columns{queries, size, size, 2 * size});
        queries = b.add(Columns{queries, 0, size, 2 * size});
    }
    queries = turned(b, queries, style, "attn_q_norm.weight", b.model().queryGrowth);

    if (layer.cacheLayer) {
        for (const char* name : {"attn_k.", "attn_v.", "attn_k_norm."}) b.ignore(name);
    } else {
        b.sharedCaches()[b.layer()] = ownKeysAndValues(b, normed, style, matrices[1], matrices[2]);
    }
    SharedCache& cache = b.sharedCaches().at(layer.cacheLayer.value_or(b.layer()));
    const auto sinks =
        style.hasSinks ? std::optional(b.require("attn_sinks.weight", layer.attention.heads)) : std::nullopt;
    const Value mixed =
        b.add(Attention{queries, cache.keys, cache.values, layer.attention, layer.attentionScale,
                        layer.window, b.model().attentionCap, sinks, cache.owner});
    if (!cache.owner) cache.owner = mixed;
    b.endMixing();

    if (style.gate == AttentionStyle::Gate::Apart) gate = b.project(normed, {"attn_gate", b.width(mixed)});
    return b.addBack(b.combine({mixed, gate, Activation::Sigmoid}), "attn_output", residual);
}

}  // namespace qs::models
