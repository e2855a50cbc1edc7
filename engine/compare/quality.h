#pragma once

// How closely each variant's predictions follow the reference's; see docs/compare-methods.md.

#include "compare/sample_text.h"
#include "compare/variant.h"
#include "runtime/context_options.h"

namespace qs::compare {

struct Estimate {
    double mean = 0;
    double error = 0;  ///< The standard error of the mean.

    /// Whether it is no more than two standard errors from 0.
    bool withinError() const { return mean <= 2 * error && -mean <= 2 * error; }
};

struct QualitySettings {
    int chunkTokens = 512;  ///< The second half of each chunk is scored. A shorter text is one chunk.
    int chunks = 0;         ///< The most to score; 0 takes the whole text.
    /// Threads, batch and GPU. `length` is the context that speed is measured with; `cache` is not used.
    runtime::ContextOptions context = {};
    bool measuresSpeed = true;
    bool usesKept = true;           ///< If not, what was kept is measured again and replaced.
    std::string preTokenizer = {};  ///< Replaces the reference's, if not empty.
};

struct Quality {
    Estimate perplexity;
    Estimate divergence;  ///< KL(reference || variant) for a token, in nats.
    double medianDivergence = 0;
    double p99Divergence = 0;
    double maxDivergence = 0;
    double sameTop = 1;  ///< From 0 to 1.
};

struct RunSpeed {
    double tokensPerSecond = 0;  ///< While writing a reply.
    int gpuLayers = 0;
    int layers = 0;  ///< The output layer counts as one.
};

struct Measured {
    std::optional<Quality> quality;  ///< The reference has one too, with no divergence.
    std::optional<RunSpeed> speed;
    std::string problem;  ///< Why a figure will not come.
    /// This one's divergence minus that of each variant, paired by token. Empty where either has no quality.
    std::vector<std::optional<Estimate>> versus;
};

/// All figures are over the same tokens.
struct Comparison {
    std::vector<Measured> variants;
    int chunkTokens = 0;
    int chunksDone = 0;
    int chunks = 0;
    uint64_t scoredTokens = 0;
    std::vector<std::string> notices;  ///< Fallbacks that the user must be told of.

    /// Whether each variant is scored on the whole text, or cannot be.
    bool finished() const;
};

/// Called on the working thread with all that is known so far, each time that grows.
using OnComparison = std::function<void(const Comparison&)>;

/// Loads one variant at a time. Goes on from what was kept on disk, and keeps what it adds. A stop is no
/// failure: it returns what it has. Throws if the reference cannot run or the text is too short; what is
/// wrong with another variant becomes its `problem`.
Comparison measureQuality(const Variants& variants, const SampleText& text, const QualitySettings& settings,
                          const OnComparison& onUpdate = {}, const Progress& progress = {});

/// What was kept for these files, this text and these settings. Tokenizes the text but runs no model, and
/// throws as measureQuality() does.
Comparison keptQuality(const Variants& variants, const SampleText& text, const QualitySettings& settings);

}  // namespace qs::compare
