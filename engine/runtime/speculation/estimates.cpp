#include "runtime/speculation/estimates.h"

#include <algorithm>

namespace qs::runtime {
namespace {

constexpr double usualCostOfAnotherToken = 0.2;
/// A size that looks dear is not tried, and so not timed again. This often, all drift back to the usual.
constexpr int passesPerDrift = 64;

/// What is expected at first weighs as much as this many guesses, and each guess fades those before it.
constexpr double weightOfExpectation = 4;
constexpr double fading = 0.97;
constexpr double usualChance = 0.7;

double usualCost(int tokens) {
    return 1 + usualCostOfAnotherToken * (tokens - 1);
}

}  // namespace

void RecentMedian::add(double sample) {
    if (samples_.front() == 0) samples_.fill(sample);
    samples_[next_++ % samples_.size()] = sample;
}

double RecentMedian::value() const {
    auto sorted = samples_;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
}

PassCosts::PassCosts() {
    for (int tokens = 1; tokens <= cpu::smallBatch; ++tokens)
        ratios_[tokens] = RecentMedian(usualCost(tokens));
}

void PassCosts::record(int tokens, double seconds) {
    if (tokens == 1) {
        unit_.add(seconds);
    } else if (unitSeconds() > 0) {
        ratios_.at(tokens).add(std::max(1.0, seconds / unitSeconds()));
    }
    if (++passes_ % passesPerDrift != 0) return;
    for (int size = 2; size <= cpu::smallBatch; ++size) ratios_[size].add(usualCost(size));
}

double Chances::Tally::share(double expected) const {
    return (right + weightOfExpectation * expected) / (all + weightOfExpectation);
}

void Chances::Tally::add(bool wasRight) {
    right = right * fading + wasRight;
    all = all * fading + 1;
}

size_t Chances::levelOf(float confidence) {
    return std::clamp(static_cast<int>(confidence * levels), 0, levels - 1);
}

double Chances::of(float confidence) const {
    return byLevel_[levelOf(confidence)].share(confidence);
}

double Chances::typical() const {
    return overall_.share(usualChance);
}

void Chances::record(float confidence, bool wasRight) {
    byLevel_[levelOf(confidence)].add(wasRight);
    overall_.add(wasRight);
}

}  // namespace qs::runtime
