#include "runtime/odds.h"

#include <cmath>

#include "runtime/sampler.h"

namespace qs::runtime {

TokenOdds oddsOf(std::span<const float> logits, text::Token chosen, size_t count) {
    std::vector<Candidate> likeliest;
    findLikeliest(logits, count, likeliest);
    const float best = likeliest.front().logit;
    const float total = totalWeight(logits, best);
    const auto probability = [&](float logit) { return std::exp(logit - best) / total; };

    TokenOdds odds{chosen, probability(logits[chosen])};
    for (const Candidate& candidate : likeliest)
        odds.alternatives.push_back({candidate.token, probability(candidate.logit)});
    return odds;
}

}  // namespace qs::runtime
