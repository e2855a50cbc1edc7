#pragma once

// Which of a variant's tensors cost the output most; see docs/compare-methods.md.

#include "compare/quality.h"

namespace qs::compare {

/// The place where a variant's reply parts from the reference's.
struct Parting {
    std::vector<int32_t> before;  ///< The prompt, and the start of the reply that both share.
    int32_t wanted = 0;           ///< The reference's next token.
    int32_t chosen = 0;           ///< The variant's.
};
constexpr size_t maxPartingTokens = 4096;

struct BlameSettings {
    runtime::ContextOptions context = {};  ///< Threads, batch and GPU.
    /// Where repairs come from; the reference if null.
    std::shared_ptr<const gguf::File> donor = {};
    int chunkTokens = 128;
    int chunks = 2;  ///< Spread over the text. Repairs and the worst tensors get four times as many.
    /// Swaps every tensor by itself. Otherwise only those of the layers that cost most are.
    bool thorough = false;
    std::string preTokenizer = {};
};

/// Effects, losses and gains are in nats. Over a text they are mean KL divergence. For a parting they are
/// log odds of the wanted token against the chosen one, lost since the reference, and may be negative.
struct TensorEffect {
    std::string name;
    double effect = 0;  ///< The loss when the reference takes just this tensor from the variant.
    /// If not, it is a share of its layer's measured effect.
    bool measured = false;
};

/// Tensors that the variant could take from the donor. No two repairs share one.
struct Repair {
    std::string label;  ///< "blk.0-2.ffn_down".
    std::vector<std::string> tensors;
    int64_t addedBytes = 0;
    Estimate gain;  ///< By how much the variant's loss fell, with just this repair.

    /// A repair that adds less than 4 KiB counts as that much.
    double gainPerMegabyte() const;
};

struct Blame {
    bool forParting = false;
    std::string textName;  ///< Empty for a parting.
    std::string textHash;  ///< As SampleText::publicHash().
    Estimate loss;         ///< Of the whole variant, on the tokens that repairs are scored on.
    /// The loss from the variant's cache type alone, if that is not the reference's.
    std::optional<double> cacheEffect;
    std::vector<TensorEffect> tensors;  ///< Those that differ, largest effect first.
    std::vector<Repair> repairs;        ///< Those that gain, most per megabyte first.
    int swaps = 0;                      ///< How many were scored.
    bool finished = false;
    std::vector<std::string> notices;  ///< Fallbacks that the user must be told of.
};

/// Called on the working thread after each step of the search.
using OnBlame = std::function<void(const Blame&)>;

/// A stop is no failure: these return what they have. They throw Obstacles::blame if there is one.
Blame blameText(const Variant& reference, const Variant& variant, const SampleText& text,
                const BlameSettings& settings, const OnBlame& onUpdate = {}, const Progress& progress = {});
Blame blameParting(const Variant& reference, const Variant& variant, const Parting& parting,
                   const BlameSettings& settings, const OnBlame& onUpdate = {},
                   const Progress& progress = {});

}  // namespace qs::compare
