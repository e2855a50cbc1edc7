#include "compare/figures.h"

#include <cmath>
#include <numeric>

namespace qs::compare {
namespace {

constexpr size_t runTokens = 16;

Estimate estimateOf(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return {mean, values.size() > 1 ? std::sqrt(squares / (count - 1) / count) : 0};
}

template <class Field>
std::vector<double> column(ScoreSpan scores, Field TokenScore::* field) {
    std::vector<double> values(scores.size());
    std::ranges::transform(scores, values.begin(), field);
    return values;
}

/// Between the two nearest values, as NumPy's quantile.
double quantile(const std::vector<double>& sorted, double share) {
    const double place = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     place - static_cast<double>(below));
}

}  // namespace

bool areFinite(ScoreSpan scores) {
    return std::ranges::all_of(
        scores, [](const TokenScore& score) { return std::isfinite(score.surprise + score.loss); });
}

Estimate meanLoss(ScoreSpan scores) {
    return estimateOf(column(scores, &TokenScore::loss));
}

Quality qualityOf(ScoreSpan scores) {
    const Estimate surprise = estimateOf(column(scores, &TokenScore::surprise));
    const double perplexity = std::exp(surprise.mean);
    std::vector<double> losses = column(scores, &TokenScore::loss);
    std::ranges::sort(losses);
    return {.perplexity = {perplexity, perplexity * surprise.error},
            .divergence = meanLoss(scores),
            .medianDivergence = quantile(losses, 0.5),
            .p99Divergence = quantile(losses, 0.99),
            .maxDivergence = losses.back(),
            .sameTop = estimateOf(column(scores, &TokenScore::sameTop)).mean};
}

Estimate pairedLoss(ScoreSpan a, ScoreSpan b) {
    std::vector<double> differences = column(a, &TokenScore::loss);
    std::vector<double> runs(a.size() / runTokens);
    for (size_t at = 0; at < a.size(); ++at) {
        differences[at] -= b[at].loss;
        if (at / runTokens < runs.size()) runs[at / runTokens] += differences[at] / runTokens;
    }
    Estimate estimate = estimateOf(differences);
    if (!runs.empty()) estimate.error = std::max(estimate.error, estimateOf(runs).error);
    return estimate;
}

}  // namespace qs::compare
