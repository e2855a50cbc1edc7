// Times picking a token from 250,000 logits, with several settings.

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.h"
#include "runtime/odds.h"
#include "runtime/sampler.h"

using namespace qs;
using runtime::Sampling;

int main() try {
    constexpr int vocabulary = 250'000;
    std::mt19937 random(1);
    std::normal_distribution<float> normal(0, 3);
    std::vector<float> given(vocabulary);
    for (float& logit : given) logit = normal(random);
    // As in a real model, a few tokens hold most of the probability.
    for (int rank = 0; rank < 20; ++rank) given[random() % vocabulary] = 24 - static_cast<float>(rank) / 2;
    std::vector<text::Token> history(64);
    for (text::Token& token : history) token = static_cast<text::Token>(random() % vocabulary);

    const auto time = [&](const char* name, const auto& pick) {
        std::vector<double> times;
        for (std::vector<float> logits; times.size() < 201;) {
            logits = given;
            const Stopwatch watch;
            pick(logits);
            times.push_back(1e6 * watch.seconds());
        }
        std::ranges::sort(times);
        fmt::print("| {} | {:.0f} ({:.0f} to {:.0f}) |\n", name, times[100], times[10], times[190]);
    };
    fmt::print("| Settings | Microseconds (5th to 95th percentile) |\n|---|--:|\n");
    for (const auto& [name, settings] : {std::pair("Default", Sampling()),
                                         {"Greedy", {.temperature = 0}},
                                         {"With a repeat penalty", {.repeatPenalty = 1.1F}},
                                         {"Without top-k", {.topK = 0}},
                                         {"Without any cut", {.topK = 0, .topP = 1, .minP = 0}}}) {
        runtime::Sampler sampler(settings);
        time(name, [&](std::span<float> logits) { sampler.pick(logits, history); });
    }
    time("The odds that the window keeps", [](std::span<float> logits) { runtime::oddsOf(logits, 0, 5); });
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
