#include "graph/caches.h"
#include "models/family.h"
#include "models/parts.h"
#include "models/streams.h"

namespace qs::models {
namespace {

constexpr int maxStreams = 16;

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readDeltaHybrid(keys);
    model.streams.assign(model.layers.size() + 1, keys.count("hyper_connection.count", maxStreams));
    model.streams.front() = 1;
    model.streamRank = keys.count("hyper_connection.low_rank", maxWidth);
    model.ngrams = readNgrams(keys);
    model.indexer = {keys.count("attention.indexer.head_count", maxHeads),
                     keys.count("attention.indexer.key_length", maxHeadSize),
                     keys.count("attention.indexer.top_k", maxCount)};
    for (size_t index = 0; index < model.layers.size(); ++index) {
        LayerShape& layer = model.layers[index];
        if (layer.recurrent) continue;
        // Some converters write 0 here. Attending to all positions instead would be wrong in a long text.
        const char* key = "attention.compress_ratios";
        layer.blockSize = keys.countOrNone(key, graph::cacheTile, index);
        if (layer.blockSize == 0 || graph::cacheTile % layer.blockSize != 0 ||
            model.indexer.positions % layer.blockSize != 0)
            keys.refuse(key);
        const auto turned = 2 * std::ssize(layer.rope.frequencies);
        if (turned == 0 || turned > model.indexer.headSize) keys.refuse("attention.indexer.key_length");
    }
    return model;
}

Value layer(Builder& b, Value streams) {
    if (b.layer() == 0) streams = b.combine({.input = streams, .repeats = b.model().streams.back()});
    if (b.layer() == b.model().ngrams.layer) streams = addNgrams(b, streams);
    const AttentionStyle style = {.normalisesHeads = true, .gate = AttentionStyle::Gate::BesideQueries};
    const Blend first = blendStreams(b, streams, "hc_attn");
    streams = addToStreams(b, streams, first,
                           b.shape().recurrent ? gatedDeltaNet(b, first.normed, Activation::Sigmoid)
                                               : attention(b, first.normed, style));
    const Blend second = blendStreams(b, streams, "hc_ffn");
    return addToStreams(b, streams, second, feedForward(b, second.normed));
}

Value lastStep(Builder& b, Value streams) {
    return blendStreams(b, streams, "/output_hc", false).normed;
}

}  // namespace

const Family qwen4exp = {{"qwen4exp"}, read, layer, lastStep};

}  // namespace qs::models
