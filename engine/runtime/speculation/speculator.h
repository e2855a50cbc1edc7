#pragma once

#include <memory>
#include <vector>

#include "runtime/speculation/drafter.h"
#include "runtime/speculation/estimates.h"

namespace qs::runtime {

/// Chooses the guesses that a pass should check: as many as make the most tokens for the time, which may be
/// none.
class Speculator {
public:
    /// The first drafter with something worth checking is taken. Without `timesPasses` their costs are
    /// assumed, and the choices depend on the reply alone.
    Speculator(std::vector<std::unique_ptr<Drafter>> drafters, bool timesPasses);

    void beginReply(Drafter::Text prompt, const std::stop_token& stop);
    /// As Drafter::follow. It also learns from guesses that no pass checked.
    void follow(text::Token token, std::span<const float> hidden);
    /// Adds up to `room` guesses to `text`, whose last `unread` tokens the pass has to run anyway.
    void extend(std::vector<text::Token>& text, int unread, int room);
    void recordPass(int tokens, double seconds);

private:
    struct Source {
        std::unique_ptr<Drafter> drafter;
        Chances chances = {};
        RecentMedian guessSeconds = RecentMedian();
        std::vector<Guess> guesses = {};  ///< Of the latest round, as far as they are not yet known to fail.
        int rested = 0;                   ///< Rounds without a guess.
        int patience = 0;                 ///< After so many, it makes one, to see whether it pays again.
    };

    int draft(Source& source, std::vector<text::Token>& text, int unread, int room);

    std::vector<Source> sources_;
    bool timesPasses_;
    PassCosts costs_;
};

}  // namespace qs::runtime
