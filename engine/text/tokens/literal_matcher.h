#pragma once

#include "text/tokens/vocabulary.h"

namespace qs::text::tokens {

/// Finds the spellings of one kind of token in text. The vocabulary must outlive it.
class LiteralMatcher {
public:
    struct Match {
        size_t begin = 0;
        size_t end = 0;
        Token token = noToken;
    };

    LiteralMatcher(const Vocabulary& vocabulary, TokenKind kind);

    /// The leftmost match at or after `from`, and the longest one there.
    std::optional<Match> find(std::string_view text, size_t from) const;

private:
    struct Entry {
        std::string_view spelling;
        Token token = noToken;
    };

    const Entry* longestAtStart(std::string_view text) const;

    std::vector<Entry> entries_;  ///< Sorted by spelling.
    std::array<bool, 256> firstBytes_ = {};
};

}  // namespace qs::text::tokens
