#include "models/parts.h"

namespace qs::models {
namespace {

using namespace graph;

constexpr int longestMask = 1 << 21;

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

Value pickedBlocks(Builder& b, Value normed) {
    const Hyperparameters& model = b.model();
    const int size = model.indexer.headSize;
    const int blockSize = b.shape().blockSize;
    const auto normOf = [&](const char* gain) { return HeadNorm{b.require(gain, size), model.epsilon}; };
    const Value queries = b.add(Rope{b.project(normed, {"indexer.q_proj", model.indexer.heads * size}),
                                     b.angles(0), size, RopePairs::Halves, normOf("indexer.q_norm.weight")});
    const RopeShape& rope = b.shape().rope;
    const Value angles = b.add(
        RopeAngles{.frequencies = rope.frequencies, .magnitude = rope.magnitude, .positionStep = blockSize});
    return b.add(PickBlocks{queries, b.project(normed, {"indexer.k_proj", size}), angles,
                            normOf("indexer.k_norm.weight"), blockSize, model.indexer.positions / blockSize,
                            std::min(model.trainedContext, longestMask)});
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
    Attention op = {queries,
                    cache.keys,
                    cache.values,
                    layer.attention,
                    layer.attentionScale,
                    layer.window,
                    b.model().attentionCap,
                    sinks,
                    cache.owner};
    if (layer.blockSize > 0) {
        op.mask = pickedBlocks(b, normed);
        op.blockSize = layer.blockSize;
    }
    const Value mixed = b.add(op);
    if (!cache.owner) cache.owner = mixed;
    b.endMixing();

    if (style.gate == AttentionStyle::Gate::Apart) gate = b.project(normed, {"attn_gate", b.width(mixed)});
    return b.addBack(b.combine({mixed, gate, Activation::Sigmoid}), "attn_output", residual);
}

Value distanceAttention(Builder& b, const std::array<Value, 3>& normed) {
    const LayerShape& layer = b.shape();
    const AttentionShape& shape = layer.attention;
    const DistanceShape& distances = b.model().distances;
    const bool seesAll = layer.window == 0;
    const auto convolved = [&](Value input, const std::string& name, int size) {
        const Matrix ownTaps = {name + "_conv_proj", b.model().recurrent.taps * shape.kvHeads};
        return smoothed(b, b.project(input, {name, shape.kvHeads * size}), name + "_conv",
                        seesAll ? std::optional(b.project(input, ownTaps)) : std::nullopt);
    };
    const auto clipped = [&](const std::string& name, int size, float length) {
        return b.add(Clip{b.project(normed[0], {name, shape.heads * size}),
                          b.require(name + "_clip.weight", size, shape.heads), size, length,
                          seesAll ? distances.growth : 0, distances.growsFrom});
    };

    Attention op = {
        clipped("attn_q", shape.keySize, distances.headLength),
        b.add(Clip{convolved(normed[1], "attn_k", shape.keySize), {}, shape.keySize, distances.headLength}),
        b.add(
            RmsNorm{convolved(normed[2], "attn_v", shape.valueSize), {}, b.model().epsilon, shape.valueSize}),
        shape,
        layer.attentionScale,
        layer.window};
    const int extent = seesAll ? distances.extent : layer.window;
    op.biases = b.project(clipped("attn_rel", distances.features, distances.featureLength),
                          {"attn_rel_bias", extent, 0, extent, shape.heads});
    op.tokenSinks = b.project(normed[0], {"attn_sink_proj", shape.heads});
    const Value mixed = b.add(op);
    return b.addBack(
        b.combine({mixed, b.project(normed[0], {"attn_gate", b.width(mixed)}), Activation::Sigmoid}),
        "attn_output", {});
}

}  // namespace qs::models
