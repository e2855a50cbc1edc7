#pragma once

// Runs passages through parts of models, and scores their predictions. No logits are kept: a model's final
// hidden states stand for them, and its output layer is applied a few rows at a time.

#include "compare/quality.h"
#include "runtime/context.h"

namespace qs::compare {

using ModelPointer = std::shared_ptr<const runtime::Model>;

/// Tokens that are read from an empty cache. Those after `unscored` are predicted, each from all before it.
struct Passage {
    std::vector<int32_t> tokens;
    size_t unscored = 1;
    /// If set, the loss is in the log odds of the next token against this one.
    std::optional<int32_t> rival = {};

    size_t inputs() const { return tokens.size() - 1; }
    size_t scored() const { return tokens.size() - unscored; }
};
using Passages = std::span<const Passage>;

/// The text in whole chunks, as llama-perplexity cuts it. Throws if it is too short to score.
std::vector<Passage> passagesOf(const runtime::Model& model, const SampleText& text, int chunkTokens,
                                const std::string& preTokenizer);
/// At most `wanted` of them, from all parts of the text.
std::vector<Passage> spreadOver(const std::vector<Passage>& all, size_t wanted);

/// Loads contexts with the user's settings, and gathers what they must be told.
class Loader {
public:
    Loader(const runtime::ContextOptions& options, const Progress& progress)
        : options_(options), progress_(progress) {}

    std::unique_ptr<runtime::Context> load(const ModelPointer& model, models::LayerRange range,
                                           graph::CacheTypes cache, size_t length);
    /// Of a few rows. Several are loaded together, so each takes the GPU only if there is room.
    std::unique_ptr<runtime::Context> loadOutputLayer(const ModelPointer& model);
    /// The whole model, as for a chat.
    std::unique_ptr<runtime::Context> loadWhole(const ModelPointer& model, graph::CacheTypes cache);

    const Progress& progress() const { return progress_; }
    const std::vector<std::string>& notices() const { return notices_; }

private:
    std::unique_ptr<runtime::Context> open(const ModelPointer& model, const runtime::ContextOptions& options,
                                           models::LayerRange range);

    runtime::ContextOptions options_;
    const Progress& progress_;
    std::vector<std::string> notices_;
};

int layersOf(const runtime::Model& model);

/// The rows that a context gives for the passages, end to end. `hidden` has one for each input, if the
/// context starts from hidden states.
std::vector<float> runPassages(runtime::Context& context, Passages passages, std::span<const float> hidden,
                               const std::stop_token& stop);

/// A model's hidden states before its output layer: a row for each scored token.
struct Ending {
    ModelPointer model;
    std::vector<float> states;
};
Ending runToEnding(Loader& loader, const ModelPointer& model, graph::CacheTypes cache, Passages passages);

struct TokenScore {
    float surprise = 0;  ///< Minus the log of the next token's probability.
    float loss = 0;      ///< KL divergence from the reference, unless the passage has a rival.
    uint32_t sameTop = 0;
};
using Scores = std::vector<TokenScore>;

/// For each of the endings, among which the reference may be. Its output layer is applied once for all.
std::vector<Scores> scoreEndings(Loader& loader, const Ending& reference,
                                 const std::vector<const Ending*>& endings, Passages passages);

}  // namespace qs::compare
