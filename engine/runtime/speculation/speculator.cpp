#include "runtime/speculation/speculator.h"

#include <algorithm>

#include "base/stopwatch.h"

namespace qs::runtime {
namespace {

constexpr int firstPatience = 16;
constexpr int mostPatience = 256;
/// Estimates are rough, so guessing must promise this much more than plain decoding.
constexpr double leastGain = 1.05;
constexpr double hopeless = 0.05;

}  // namespace

Speculator::Speculator(std::vector<std::unique_ptr<Drafter>> drafters, bool timesPasses)
    : timesPasses_(timesPasses) {
    for (auto& drafter : drafters) sources_.push_back({std::move(drafter)});
}

void Speculator::beginReply(Drafter::Text prompt, const std::stop_token& stop) {
    for (Source& source : sources_) {
        source = {.drafter = std::move(source.drafter),
                  .guessSeconds = source.guessSeconds,
                  .patience = firstPatience};
        source.drafter->beginReply(prompt, stop);
    }
}

void Speculator::follow(text::Token token, std::span<const float> hidden) {
    for (Source& source : sources_) {
        source.drafter->follow(token, hidden);
        std::vector<Guess>& guesses = source.guesses;
        if (guesses.empty()) continue;
        const bool wasRight = guesses.front().token == token;
        source.chances.record(guesses.front().confidence, wasRight);
        guesses.erase(guesses.begin(), wasRight ? guesses.begin() + 1 : guesses.end());
    }
}

void Speculator::extend(std::vector<text::Token>& text, int unread, int room) {
    const size_t known = text.size();
    for (Source& source : sources_) {
        source.guesses.clear();
        if (text.size() == known) text.resize(known + draft(source, text, unread, room));
    }
}

/// Adds guesses to `text`, and says how many of them are worth checking.
int Speculator::draft(Source& source, std::vector<text::Token>& text, int unread, int room) {
    const size_t known = text.size();
    const bool isCostly = source.drafter->isCostly();
    // Its cost can only be told against a plain pass.
    if (isCostly && costs_.unitSeconds() == 0) return 0;
    const double guessCost = isCostly ? source.guessSeconds.value() / costs_.unitSeconds() : 0;

    double allRight = 1;
    double tokens = 1;
    double bestRate = leastGain / costs_.of(unread);
    int best = 0;
    for (int count = 1; count <= room && allRight > hopeless; ++count) {
        const double hopedRate =
            (tokens + allRight * source.chances.typical()) / (costs_.of(unread + count) + count * guessCost);
        const double rateSoFar = tokens / (costs_.of(unread + count - 1) + (count - 1) * guessCost);
        if (isCostly && hopedRate < rateSoFar) {
            if (count > 1 || ++source.rested < source.patience) break;
            source.patience = std::min(2 * source.patience, mostPatience);
        }
        source.rested = 0;

        const Stopwatch watch;
        const std::optional<Guess> guess = source.drafter->guess(text, known);
        source.guessSeconds.add(watch.seconds());
        if (!guess) break;
        source.guesses.push_back(*guess);
        text.push_back(guess->token);
        allRight *= source.chances.of(guess->confidence);
        tokens += allRight;
        // The time of guessing is spent by now, whichever of them are checked.
        if (const double rate = tokens / costs_.of(unread + count); rate > bestRate) {
            bestRate = rate;
            best = count;
        }
    }
    return best;
}

void Speculator::recordPass(int tokens, double seconds) {
    if (timesPasses_) costs_.record(tokens, seconds);
}

}  // namespace qs::runtime
