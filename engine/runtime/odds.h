#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/tokenizer.h"

namespace qs::runtime {

struct Alternative {
    text::Token token = 0;
    float probability = 0;
    std::string text = {};  ///< What it would have added. Empty for a control token or part of a character.
    bool endsReply = false;
    bool operator==(const Alternative&) const = default;
};

/// One token of a reply. Probabilities are the model's own, before penalties, temperature and cuts.
struct TokenOdds {
    text::Token token = 0;
    float probability = 0;
    /// Its bytes in the reply's text. A character that takes several tokens belongs to the last of them.
    uint32_t begin = 0;
    uint32_t end = 0;
    std::vector<Alternative> alternatives = {};  ///< The likeliest tokens, which may include this one.
    bool operator==(const TokenOdds&) const = default;
};

/// The odds of `chosen` and of the `count` likeliest tokens, with no text or place. `logits` holds no NaN.
TokenOdds oddsOf(std::span<const float> logits, text::Token chosen, size_t count);

}  // namespace qs::runtime
