#include "compare/recommend.h"

#include <algorithm>

#include "base/units.h"

namespace qs::compare {
namespace {

struct Candidate {
    size_t index;
    const Facts* facts;
    const Measured* measured;
    Estimate divergence;

    bool fits() const { return !facts->budget || facts->budget->fit == runtime::Fit::Fits; }
    double speed() const { return measured->speed ? measured->speed->tokensPerSecond : 0; }
    /// With the cache, so that two cache types of one file differ.
    uint64_t size() const {
        return facts->bytes + (facts->budget ? facts->budget->ram.kv + facts->budget->vram.kv : 0);
    }
    bool tiesWith(const Candidate& other) const {
        const std::optional<Estimate>& difference = measured->versus.at(other.index);
        return difference && difference->withinError();
    }
};
using Candidates = std::vector<Candidate>;

template <class Test>
Candidates those(Candidates candidates, Test test) {
    std::erase_if(candidates, [&](const Candidate& candidate) { return !std::invoke(test, candidate); });
    return candidates;
}

Candidate smallest(const Candidates& candidates) {
    return std::ranges::min(candidates, {},
                            [](const Candidate& one) { return std::pair(one.size(), one.divergence.mean); });
}

/// `among` says what the candidates have in common.
Recommendation bestOf(const Candidates& candidates, const std::string& reference, const std::string& among) {
    const Candidates close = those(candidates, [](const Candidate& one) {
        return one.index > 0 && one.divergence.mean + 2 * one.divergence.error <= slightDivergence;
    });
    if (!close.empty()) {
        const Candidate best = smallest(close);
        return {best.index,
                message("{} is the smallest that is hard to tell from {} (KL divergence under {}) of {}.",
                        best.facts->label, reference, slightDivergence, among),
                {}};
    }
    const Candidate closest =
        std::ranges::min(candidates, {}, [](const Candidate& one) { return one.divergence.mean; });
    if (closest.index == 0) {
        return {0,
                message("{} itself is among {}, and no other of them is shown to be nearly as good.",
                        reference, among),
                {}};
    }
    const Candidate best =
        smallest(those(candidates, [&](const Candidate& one) { return one.tiesWith(closest); }));
    if (best.index == closest.index)
        return {
            best.index, message("{} is the closest to {} of {}.", best.facts->label, reference, among), {}};
    return {best.index,
            message("{} is {} smaller than {} and, within the error, as close to {} as any of {}.",
                    best.facts->label, formatBytes(closest.size() - best.size()), closest.facts->label,
                    reference, among),
            {}};
}

Recommendation choose(const Candidates& all, const std::string& reference, double wantedSpeed) {
    const Candidates fitting = those(all, &Candidate::fits);
    if (fitting.empty()) {
        const Candidate best = smallest(all);
        return {best.index,
                message("{} is the smallest, and none fits this machine's free memory at this context.",
                        best.facts->label),
                {}};
    }
    if (std::ranges::none_of(fitting, [](const Candidate& one) { return one.speed() > 0; }))
        return bestOf(fitting, reference, message("those that fit here"));
    const Candidates fast = those(fitting, [&](const Candidate& one) { return one.speed() >= wantedSpeed; });
    if (!fast.empty())
        return bestOf(fast, reference, message("those that run at {} tok/s or more here", wantedSpeed));
    // Where all are slow, a little more speed is not worth much quality.
    const double top = std::ranges::max(fitting, {}, &Candidate::speed).speed();
    Recommendation best =
        bestOf(those(fitting, [&](const Candidate& one) { return one.speed() >= top * 2 / 3; }), reference,
               message("those that reach two thirds of the best speed here"));
    best.notes.push_back(message("None runs at {} tok/s; the fastest makes {:.1f}.", wantedSpeed, top));
    return best;
}

}  // namespace

std::optional<Recommendation> recommend(const std::vector<Facts>& facts, const Comparison& comparison,
                                        double wantedSpeed) {
    Candidates all;
    for (size_t index = 0; index < std::min(facts.size(), comparison.variants.size()); ++index) {
        const Measured& measured = comparison.variants[index];
        if (measured.quality) all.push_back({index, &facts[index], &measured, measured.quality->divergence});
    }
    if (all.empty() || all.back().index == 0) return std::nullopt;

    Recommendation recommendation = choose(all, facts[0].label, wantedSpeed);
    for (auto first = all.begin(); first != all.end(); ++first) {
        for (auto second = first + 1; second != all.end(); ++second) {
            if (!first->tiesWith(*second)) continue;
            recommendation.notes.push_back(message("The difference between {} and {} is within the error.",
                                                   first->facts->label, second->facts->label));
        }
    }
    if (!comparison.finished()) {
        recommendation.notes.push_back(message("These are early figures, from {} of {} chunks of the text.",
                                               comparison.chunksDone, comparison.chunks));
    }
    return recommendation;
}

}  // namespace qs::compare
