#pragma once

#include <limits>

#include "graph/ops.h"
#include "models/keys.h"

namespace qs::models {

struct RopeShape {
    std::vector<double> frequencies;  ///< One per turned pair, with any scaling applied. Empty for no RoPE.
    float magnitude = 1;
    bool takesDivisors = true;  ///< From the file's tensors, if it has any.
    bool operator==(const RopeShape&) const = default;
};

struct LayerShape {
    bool recurrent = false;
    graph::AttentionShape attention;
    float attentionScale = 0;
    int window = 0;
    RopeShape rope;
    std::optional<int> cacheLayer;  ///< An earlier layer whose keys and values it uses.
    int feedForward = 0;
    int expertSize = 0;  ///< 0 in a layer without experts.
    int blockSize = 0;   ///< If set, it attends only to some blocks of so many positions.
};

struct ExpertsShape {
    int count = 0;
    int used = 0;
    float scale = 1;
    graph::Route::Scoring scoring = graph::Route::Scoring::Softmax;
    float epsilon = 0;
    graph::GateCaps caps = {};
    int sharedSize = 0;  ///< Of the expert that every token takes, if there is one.
};

struct RecurrentShape {
    int taps = 0;
    int keyHeads = 0;
    int valueHeads = 0;
    int headSize = 0;
};

struct IndexerShape {
    int heads = 0;
    int headSize = 0;
    int positions = 0;  ///< How many a token picks.
};

struct NgramShape {
    std::optional<int> layer;
    graph::NgramEmbed op = {};  ///< Without its table.
    int columns = 0;
    int taps = 0;
};

/// Attention that knows positions by a learned bias for each distance.
struct DistanceShape {
    int features = 0;
    int extent = 0;  ///< Of the bias, in a layer without a window.
    float headLength = 0;
    float featureLength = 0;
    float growth = 0;
    int growsFrom = 1;
};

struct Hyperparameters {
    int width = 0;
    int trainedContext = 0;
    int originalContext = 0;  ///< Before RoPE was stretched.
    float epsilon = 0;
    std::vector<LayerShape> layers;
    int draftLayers = 0;  ///< These follow the others in the file, and only guess further tokens.
    std::optional<LayerShape> predictionLayer;  ///< The first of those, in a family where we can run it.
    ExpertsShape experts;
    RecurrentShape recurrent;
    IndexerShape indexer;
    NgramShape ngrams;
    DistanceShape distances;
    /// Before each layer and after the last, how many times `width` the hidden state is. Empty for always
    /// once.
    std::vector<int> streams;
    int streamRank = 0;  ///< Of the step that weighs the streams.
    int vocabulary = 0;  ///< If set, the output's later rows are padding.

    graph::Activation activation = graph::Activation::Silu;
    bool fusesGate = false;  ///< Whether ffn_up holds the gate's rows before its own.
    float embeddingScale = 1;
    bool normalisesEmbedding = false;
    const char* embeddingGain = nullptr;
    int perLayerEmbedding = 0;
    float queryGrowth = 0;  ///< See graph::RopeAngles.
    float attentionCap = 0;
    float residualScale = 1;
    const char* outputNorm = "/output_norm";
    float logitScale = 1;
    float logitCap = 0;
};

/// What a family's files leave unsaid.
struct Habits {
    /// The last of every so many layers sees the whole context, and the others a window; with 0 all have one.
    std::optional<int> windowPeriod = {};
    int window = 0;
    bool plainRopeInWindows = false;  ///< Unscaled, and with a base of 10,000 unless the file gives another.
    bool roundsYarnRamp = true;
    bool hasRope = true;
    bool hasLongRope = false;
    bool hasRecurrentLayers = false;  ///< Those whose count of cached heads is 0.
};

constexpr int maxLayers = 1024;
constexpr int maxWidth = 1 << 20;
constexpr int maxHeads = 1024;
constexpr int maxHeadSize = 2048;
constexpr int maxCount = std::numeric_limits<int>::max();

/// What all families have. A missing, absurd or unimplemented value is refused by name.
Hyperparameters readHyperparameters(const Keys& keys, const Habits& habits = {});
/// Refuses any key that changes a model's results, and that its family has not read.
void requireAllRead(const Keys& keys);

}  // namespace qs::models
