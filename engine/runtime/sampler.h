#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <span>

#include "text/tokenizer.h"

namespace qs::runtime {

struct Sampling {
    float temperature = 0.7F;  ///< 0 picks the likeliest token.
    int topK = 40;             ///< 0 keeps all.
    float topP = 0.95F;
    float minP = 0.05F;
    float repeatPenalty = 1;
    float frequencyPenalty = 0;
    float presencePenalty = 0;
    int penaltyWindow = 64;             ///< How many recent tokens the penalties look at.
    std::optional<uint64_t> seed = {};  ///< Random if empty.

    bool operator==(const Sampling&) const = default;
};

/// The defaults above, with whatever the file's general.sampling.* keys recommend.
Sampling defaultSampling(const gguf::Metadata& metadata);

/// Throws if a setting is out of range.
void validate(const Sampling& settings);

struct Candidate {
    float logit;
    text::Token token;
};

/// Gives the `count` likeliest tokens above the threshold: in order, unless all are asked for, when only the
/// first is in its place. Throws if the logits hold NaN.
void findLikeliest(std::span<const float> logits, size_t count, std::vector<Candidate>& candidates,
                   float threshold = -std::numeric_limits<float>::infinity());

/// The sum of e^(logit - best).
float totalWeight(std::span<const float> logits, float best);

class Sampler {
public:
    explicit Sampler(const Sampling& settings);
    /// Picks the token to follow `history`. May overwrite `logits`; throws if they hold NaN.
    text::Token pick(std::span<float> logits, std::span<const text::Token> history);

private:
    void penalise(std::span<float> logits, std::span<const text::Token> history);
    double gatherAll(std::span<const float> logits);
    double weightOfCandidates() const;
    void keepProbable(double total);
    text::Token draw();

    Sampling settings_;
    std::mt19937_64 random_;
    std::vector<Candidate> candidates_;
    std::vector<text::Token> recent_;
};

}  // namespace qs::runtime
