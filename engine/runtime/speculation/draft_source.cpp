#include "runtime/speculation/draft_source.h"

#include <algorithm>

namespace qs::runtime {
namespace {

/// A prediction layer sees only the reply, and starts afresh after this many tokens of it.
constexpr int predictionLength = 2048;
constexpr int predictionBatch = 32;
constexpr int draftBatch = 128;

/// Sizes of one family differ in their padding and a few added tokens.
bool sharesVocabulary(const gguf::Metadata& served, const gguf::Metadata& draft) {
    const gguf::Value* ours = served.find("tokenizer.ggml.tokens");
    const gguf::Value* theirs = draft.find("tokenizer.ggml.tokens");
    if (!ours || !theirs) return false;
    size_t same = 0;
    for (size_t token = 0; token < std::min(ours->size(), theirs->size()); ++token)
        same += ours->string(token) == theirs->string(token);
    return 100 * same >= 98 * ours->size();
}

std::shared_ptr<const Model> openDraftModel(const std::filesystem::path& path, const Model& served) {
    std::shared_ptr<const Model> draft;
    try {
        draft = std::make_shared<const Model>(gguf::File::open(path));
    } catch (const Error& error) {
        throw Error("The draft model {} cannot be used. {}", path.filename().string(), error.what());
    }
    if (!sharesVocabulary(served.file().metadata(), draft->file().metadata())) {
        throw Error("The draft model {} has another vocabulary. Choose a small model of the same family.",
                    path.filename().string());
    }
    return draft;
}

}  // namespace

ContextOptions DraftSource::optionsBeside(const ContextOptions& served) const {
    return {.length = range.predicts ? predictionLength : served.length,
            .batch = range.predicts ? predictionBatch : std::min(served.batch, draftBatch),
            .threads = served.threads,
            .cache = served.cache,
            .gpuLayers = 0,
            .residency = range.predicts ? Residency::OnDemand : served.residency,
            .adapters = range.predicts ? served.adapters : std::vector<AdapterChoice>(),
            .drafting = {.ngrams = false}};
}

std::optional<DraftSource> draftSourceFor(const std::shared_ptr<const Model>& served,
                                          const Drafting& drafting) {
    if (drafting.predictionLayer) {
        if (!drafting.model.empty())
            throw Error("Drafts can come from a prediction layer or from a draft model, but not from both.");
        if (!served->hyperparameters().predictionLayer) {
            throw Error(
                "This model has no multi-token-prediction layer that Quantscope can run. Draft from n-grams "
                "or a draft model.");
        }
        return DraftSource{served, {.withHidden = true, .predicts = true}};
    }
    if (drafting.model.empty()) return std::nullopt;
    return DraftSource{openDraftModel(drafting.model, *served), {}};
}

}  // namespace qs::runtime
