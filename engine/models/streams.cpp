#include "models/streams.h"

#include <cmath>

#include "models/readers.h"

namespace qs::models {
namespace {

using namespace graph;

constexpr int longestNgram = 8;

Value normEach(Builder& b, Value streams, const std::string& gain) {
    return b.add(RmsNorm{b.current(streams), b.require(gain + ".weight", b.width(streams)), b.model().epsilon,
                         b.model().width});
}

}  // namespace

Blend blendStreams(Builder& b, Value streams, const std::string& stem, bool withOpenings) {
    const int count = b.width(streams) / b.model().width;
    const int rank = b.model().streamRank;
    const float share = 1 / static_cast<float>(count);
    const Value normed = normEach(b, streams, stem + "_norm");
    const auto thin = [&](const char* name, int first, int rows) {
        const bool fused = b.has(stem + "_down_inject.weight");
        const Matrix matrix =
            fused ? Matrix{stem + "_down_inject", rows, first, rank + count} : Matrix{stem + name, rows};
        return b.combine({.input = b.project(normed, matrix), .scale = share});
    };
    const Value low = thin("_down", 0, rank);
    const Value gates =
        b.project(b.combine({low, low, Activation::Sigmoid}), {stem + "_up", b.width(streams)});
    return {b.add(Fold{b.combine({normed, gates, Activation::Sigmoid}), count, share}),
            withOpenings ? std::optional(thin("_inject", rank, count)) : std::nullopt};
}

Value addToStreams(Builder& b, Value streams, const Blend& blend, Value added) {
    return b.combine({.input = added,
                      .gate = blend.openings,
                      .activation = Activation::Sigmoid,
                      .scale = 2,
                      .residual = streams,
                      .repeats = b.width(streams) / b.width(added)});
}

NgramShape readNgrams(const Keys& keys) {
    NgramShape shape;
    if (!keys.has("ple.layers") || keys.list("ple.layers", 0).empty()) return shape;
    if (keys.list("ple.layers", 1).size() > 1) keys.refuse("ple.layers");
    shape.layer = keys.countOrNone("ple.layers", maxLayers);
    shape.columns = keys.count("embedding_length_per_layer_input", maxHeadSize);
    shape.taps = readTaps(keys, "ple.conv_kernel");
    const int longest = keys.count("ple.ngram_size", longestNgram);
    if (longest == 1) keys.refuse("ple.ngram_size");
    shape.op.multipliers = keys.list("ple.layer_multipliers", longest);
    shape.op.multipliers.resize(longest);
    shape.op.restart = static_cast<int32_t>(std::min<uint64_t>(keys.list("ple.eos_token_id", 1)[0], maxSide));
    const int perLength = keys.count("ple.heads_per_ngram", maxHeads);
    for (int head = 0; head < (longest - 1) * perLength; ++head) {
        const int rows = keys.count("ple.head_vocab_sizes", maxCount, {}, head);
        if (!keys.isList("ple.head_offsets")) keys.refuse("ple.head_offsets");
        shape.op.heads.push_back(
            {2 + head / perLength, keys.countOrNone("ple.head_offsets", maxCount - rows, head), rows});
    }
    return shape;
}

Value addNgrams(Builder& b, Value streams) {
    const NgramShape& shape = b.model().ngrams;
    const int width = b.model().width;
    const int all = b.width(streams);
    NgramEmbed op = shape.op;
    int rows = 0;
    for (const NgramEmbed::Head& head : op.heads) rows = std::max(rows, head.firstRow + head.rows);
    op.table = b.requireTable("/per_layer_token_embd.weight", shape.columns, rows);
    const Value embedded =
        b.combine({.input = b.add(op), .factor = b.find("/per_layer_token_embd.scale", 1)});

    const Value keys = normEach(b, b.project(embedded, {"ple_key", all}), "ple_norm_key");
    const Value wishes = b.add(
        Dots{keys, normEach(b, streams, "ple_norm_query"), width, 1 / std::sqrt(static_cast<float>(width))});
    const Value taken = b.combine({.input = b.project(embedded, {"ple_value", width}),
                                   .gate = wishes,
                                   .activation = Activation::RootSigmoid,
                                   .repeats = all / width});
    const Value spread = b.add(Convolution{normEach(b, taken, "ple_norm_conv"),
                                           b.require("ple_conv1d.weight", shape.taps, all), true,
                                           static_cast<int>(op.multipliers.size())});
    return b.combine({.input = spread, .residual = b.combine({.input = taken, .residual = streams})});
}

}  // namespace qs::models
