// The hidden state holds the sums of the blocks of layers so far, side by side, and last that of the current
// block. Each step reads a mix of them.

#include <cmath>

#include "base/arithmetic.h"
#include "models/family.h"
#include "models/parts.h"

namespace qs::models {
namespace {

using namespace graph;

constexpr int longestBias = 1 << 14;

Hyperparameters read(const Keys& keys) {
    Hyperparameters model = readHyperparameters(keys, {.windowPeriod = 0, .hasRope = false});
    const auto positive = [&](const char* key) {
        if (keys.number(key) <= 0) keys.refuse(key);
        return static_cast<float>(keys.number(key));
    };
    readExperts(keys, model);
    if (model.experts.count == 0) keys.refuse("expert_count");
    model.experts.scoring = Route::Scoring::Sigmoid;
    model.experts.epsilon = 1e-20F;
    model.experts.caps = {positive("activation.situ_linear_beta"), positive("activation.situ_beta")};
    model.activation = Activation::Sigmoid;
    model.recurrent.taps = readTaps(keys, "shortconv.l_cache");
    keys.count("attention.sliding_window", longestBias);
    model.distances = {keys.count("attention.relative_length", maxHeadSize),
                       keys.count("attention.relative_extent", longestBias),
                       positive("attention.qk_clip"),
                       positive("attention.relative_clip"),
                       static_cast<float>(keys.number("attention.log_scale_alpha")),
                       keys.count("attention.log_scale_floor", maxCount)};
    const int blockLayers = keys.count("attn_res.block_size", maxLayers);
    for (int layer = 0; layer <= std::ssize(model.layers); ++layer)
        model.streams.push_back(1 + divideUp(layer, blockLayers));
    model.embeddingGain = "/token_embd_norm";
    model.vocabulary = keys.count("vocab_size_unpadded", maxSide);
    model.logitCap = static_cast<float>(keys.number("final_logit_softcapping", 0));
    return model;
}

/// The normalised streams, weighed by how well each answers a query; once for each query.
std::vector<Value> mixes(Builder& b, Value streams, const std::string& name, int queries = 1) {
    const int width = b.model().width;
    const int count = b.width(streams) / width;
    const Value normed = b.add(RmsNorm{streams, {}, 1e-6F, width});
    const Value scores = b.project(normed, {name, queries, 0, queries, count});
    std::vector<Value> mixed(queries);
    for (int query = 0; query < queries; ++query) {
        const Value shares = b.add(
            Softmax{b.add(Columns{scores, query, 1, queries}), 1 / std::sqrt(static_cast<float>(width))});
        mixed[query] = b.add(Fold{b.combine({normed, shares}), count});
    }
    return mixed;
}

std::array<Value, 3> attentionInputs(Builder& b, Value streams) {
    const int queries = b.shape().window > 0 ? 1 : 3;
    const std::vector<Value> mixed =
        b.layer() == 0 ? std::vector(queries, streams) : mixes(b, streams, "attn_res_query", queries);
    if (queries == 3)
        return {b.norm(mixed[0], "attn_q_inp_norm"), b.norm(mixed[1], "attn_k_inp_norm"),
                b.norm(mixed[2], "attn_v_inp_norm")};
    const Value normed = b.norm(mixed[0], "attn_norm");
    return {normed, normed, normed};
}

Value layer(Builder& b, Value streams) {
    const int width = b.model().width;
    const int all = b.width(streams);
    Value sum = smoothed(b, distanceAttention(b, attentionInputs(b, streams)), "attn_post_conv");
    const bool startsBlock = b.model().streams[b.layer() + 1] * width > all;
    if (!startsBlock)
        sum = b.combine({.input = sum, .residual = b.add(Columns{streams, all - width, width, all})});
    const Value finished = startsBlock ? streams : b.add(Columns{streams, 0, all - width, all});

    const Value normed = b.norm(mixes(b, b.add(Join{finished, sum}), "ffn_res_query")[0], "ffn_norm");
    const Value added = smoothed(b, feedForward(b, normed), "ffn_post_conv");
    return b.add(Join{finished, b.combine({.input = added, .residual = sum})});
}

Value lastStep(Builder& b, Value streams) {
    return b.norm(mixes(b, streams, "/output_res_query")[0], "/output_norm");
}

}  // namespace

const Family inkling2 = {{"inkling2"}, read, layer, lastStep};

}  // namespace qs::models
