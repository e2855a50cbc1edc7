#include "runtime/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/dispatch.h"

namespace qs::runtime {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Ties go to the lower id, so that a seed gives the same reply with any standard library.
constexpr auto likelier = [](const auto& a, const auto& b) {
    return a.logit > b.logit || (a.logit == b.logit && a.token < b.token);
};

void requireWithin(double value, double least, double most, const std::string& name) {
    if (value >= least && value <= most) return;
    throw Error("The {} is {:g}; it must be from {:g} to {:g}.", name, value, least, most);
}

Error brokenLogits() {
    return Error(
        "The model's output is NaN or infinite, so the reply was stopped. Its weights are probably damaged: "
        "download the file again.");
}

}  // namespace

Sampling defaultSampling(const gguf::Metadata& metadata) {
    Sampling sampling;
    // A recommendation that makes no sense must not keep a model from running.
    const auto recommended = [&]<class T>(const std::string& key, T& setting, double least, double most) {
        const gguf::Value* value = metadata.find("general.sampling." + key);
        if (!value || value->isArray() || !value->holdsNumbers()) return;
        if (value->number() >= least && value->number() <= most) setting = static_cast<T>(value->number());
    };
    recommended("temp", sampling.temperature, 0, 100);
    recommended("top_k", sampling.topK, 0, 1e9);
    recommended("top_p", sampling.topP, 0, 1);
    recommended("min_p", sampling.minP, 0, 1);
    recommended("penalty_repeat", sampling.repeatPenalty, 0.1, 100);
    recommended("penalty_last_n", sampling.penaltyWindow, 0, 1e9);
    return sampling;
}

void validate(const Sampling& settings) {
    requireWithin(settings.temperature, 0, 100, message("temperature"));
    requireWithin(settings.topK, 0, 1e9, "top-k");
    requireWithin(settings.topP, 0, 1, "top-p");
    requireWithin(settings.minP, 0, 1, "min-p");
    requireWithin(settings.repeatPenalty, 0.1, 100, message("repeat penalty"));
    requireWithin(settings.frequencyPenalty, -100, 100, message("frequency penalty"));
    requireWithin(settings.presencePenalty, -100, 100, message("presence penalty"));
    requireWithin(settings.penaltyWindow, 0, 1e9, message("penalty window"));
}

// Most blocks of logits hold none that beats those found so far, and one vectorised comparison skips them.
void findLikeliest(std::span<const float> logits, size_t count, std::vector<Candidate>& candidates,
                   float threshold) {
    constexpr size_t block = 32;
    candidates.clear();
    const auto trim = [&] {
        std::nth_element(candidates.begin(), candidates.begin() + count - 1, candidates.end(), likelier);
        candidates.resize(count);
        threshold = candidates.back().logit;
    };
    for (size_t first = 0; first < logits.size(); first += block) {
        if (first + block <= logits.size()) {
            int beaten = 0;
            for (size_t index = 0; index < block; ++index) beaten += logits[first + index] <= threshold;
            if (beaten == block) continue;
        }
        for (size_t token = first; token < std::min(first + block, logits.size()); ++token) {
            if (std::isnan(logits[token])) throw brokenLogits();
            if (logits[token] > threshold)
                candidates.push_back({logits[token], static_cast<text::Token>(token)});
        }
        if (candidates.size() >= 2 * count) trim();
    }
    if (candidates.size() > count) trim();
    if (count < logits.size()) return std::sort(candidates.begin(), candidates.end(), likelier);
    if (!candidates.empty())
        std::iter_swap(candidates.begin(), std::min_element(candidates.begin(), candidates.end(), likelier));
}

float totalWeight(std::span<const float> logits, float best) {
    // Choosing them asks the processor, which is slow in a virtual machine.
    static const cpu::KernelSet& kernels = cpu::defaultKernelSet();
    return kernels.sumExponentials(logits.data(), static_cast<int>(logits.size()), best);
}

Sampler::Sampler(const Sampling& settings)
    : settings_(settings), random_(settings.seed ? *settings.seed : std::random_device()()) {
    validate(settings);
}

text::Token Sampler::pick(std::span<float> logits, std::span<const text::Token> history) {
    penalise(logits, history);
    const bool greedy = settings_.temperature == 0;
    findLikeliest(logits, greedy ? 1 : std::max(settings_.topK, 1), candidates_);
    if (candidates_.empty() || candidates_.front().logit == infinity) throw brokenLogits();
    if (greedy) return candidates_.front().token;
    keepProbable(settings_.topK == 0 ? gatherAll(logits) : weightOfCandidates());
    return draw();
}

void Sampler::penalise(std::span<float> logits, std::span<const text::Token> history) {
    if (settings_.repeatPenalty == 1 && settings_.frequencyPenalty == 0 && settings_.presencePenalty == 0)
        return;
    const auto window = history.last(std::min<size_t>(history.size(), settings_.penaltyWindow));
    recent_.assign(window.begin(), window.end());
    std::sort(recent_.begin(), recent_.end());
    for (auto first = recent_.begin(); first != recent_.end();) {
        const auto next = std::upper_bound(first, recent_.end(), *first);
        float& logit = logits[*first];
        logit = logit > 0 ? logit / settings_.repeatPenalty : logit * settings_.repeatPenalty;
        logit -= static_cast<float>(next - first) * settings_.frequencyPenalty + settings_.presencePenalty;
        first = next;
    }
}

/// From the likeliest token alone, finds all that top-p and min-p could keep. Gives the weight of all tokens,
/// if top-p needs it.
double Sampler::gatherAll(std::span<const float> logits) {
    const float best = candidates_.front().logit;
    const double total = settings_.topP < 1 ? totalWeight(logits, best) : 0;
    // Even if all tokens were this unlikely, together they would fit in what top-p leaves out.
    const double least = std::clamp<double>((1 - settings_.topP) * total / logits.size(), settings_.minP, 1);
    const float threshold = best + std::log(static_cast<float>(least));
    findLikeliest(logits, logits.size(), candidates_, std::nextafter(threshold, -infinity));
    return total;
}

double Sampler::weightOfCandidates() const {
    double total = 0;
    for (const Candidate& candidate : candidates_)
        total += std::exp(candidate.logit - candidates_.front().logit);
    return total;
}

/// Applies top-p and min-p, both to the probabilities before temperature.
void Sampler::keepProbable(double total) {
    const float best = candidates_.front().logit;
    const double wanted = settings_.topP * total;
    const float floor = best + std::log(settings_.minP);
    std::erase_if(candidates_, [=](const Candidate& candidate) { return candidate.logit < floor; });
    if (settings_.topP == 1) return;

    // Sorts only as far as it must, in growing steps.
    size_t kept = 0;
    size_t sorted = 0;
    for (double mass = 0; kept < candidates_.size() && (kept == 0 || mass < wanted); ++kept) {
        if (kept == sorted) {
            sorted = std::min(candidates_.size(), 8 * sorted + 64);
            std::partial_sort(candidates_.begin() + kept, candidates_.begin() + sorted, candidates_.end(),
                              likelier);
        }
        mass += std::exp(candidates_[kept].logit - best);
    }
    candidates_.resize(kept);
}

text::Token Sampler::draw() {
    const float best = candidates_.front().logit;
    const auto weight = [&](const Candidate& candidate) {
        return std::exp((candidate.logit - best) / settings_.temperature);
    };
    double total = 0;
    for (const Candidate& candidate : candidates_) total += weight(candidate);
    double remaining = static_cast<double>(random_() >> 11) * 0x1p-53 * total;
    for (const Candidate& candidate : candidates_) {
        remaining -= weight(candidate);
        if (remaining < 0) return candidate.token;
    }
    return candidates_.front().token;
}

}  // namespace qs::runtime
