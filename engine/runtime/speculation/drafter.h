#pragma once

#include <optional>
#include <span>
#include <stop_token>

#include "text/tokenizer.h"

namespace qs::runtime {

struct Guess {
    text::Token token;
    float confidence;  ///< From 0 to 1. The speculator learns what each level is worth.
};

/// Guesses how a text goes on. A wrong guess only costs time.
class Drafter {
public:
    using Text = std::span<const text::Token>;

    virtual ~Drafter() = default;
    /// Whether a guess takes long enough to count.
    virtual bool isCostly() const { return true; }
    virtual void beginReply(Text /*prompt*/, const std::stop_token& /*stop*/) {}
    /// Tells of each token of the reply, with the hidden state that it came from if the model gives those.
    virtual void follow(text::Token /*token*/, std::span<const float> /*hidden*/) {}
    /// The token after `text`, whose tokens from `known` on are this drafter's latest guesses.
    virtual std::optional<Guess> guess(Text text, size_t known) = 0;
};

}  // namespace qs::runtime
