#include "runtime/cached_text.h"

#include <algorithm>

namespace qs::runtime {

using text::Token;

void CachedText::append(std::span<const Token> tokens, Origin origin) {
    tokens_.insert(tokens_.end(), tokens.begin(), tokens.end());
    origins_.resize(tokens_.size(), origin);
}

void CachedText::keepPrefixOf(std::span<const Token> prompt) {
    tokens_.erase(std::mismatch(tokens_.begin(), tokens_.end(), prompt.begin(), prompt.end()).first,
                  tokens_.end());
    origins_.resize(tokens_.size());
}

std::vector<Token> CachedText::respell(std::span<const Token> prompt,
                                       const text::Tokenizer& tokenizer) const {
    size_t ours = 0;
    size_t theirs = 0;
    // Moves both past a stretch with the same bytes. A control token is never the text that it looks like.
    const auto skipSameText = [&] {
        std::string cached;
        std::string given;
        bool chosen = false;
        size_t cachedEnd = ours;
        size_t givenEnd = theirs;
        do {
            const bool fromCache = cached.size() <= given.size();
            if (fromCache ? cachedEnd == tokens_.size() : givenEnd == prompt.size()) return false;
            if (fromCache) chosen |= origins_[cachedEnd] == Origin::Model;
            const Token token = fromCache ? tokens_[cachedEnd++] : prompt[givenEnd++];
            if (tokenizer.isControl(token)) return false;
            (fromCache ? cached : given) += tokenizer.piece(token);
        } while (cached.size() != given.size());
        if (!chosen || cached != given) return false;
        ours = cachedEnd;
        theirs = givenEnd;
        return true;
    };
    while (ours < tokens_.size() && theirs < prompt.size()) {
        if (tokens_[ours] == prompt[theirs]) {
            ++ours;
            ++theirs;
        } else if (!skipSameText()) {
            break;
        }
    }
    std::vector<Token> respelled(tokens_.begin(), tokens_.begin() + ours);
    respelled.insert(respelled.end(), prompt.begin() + theirs, prompt.end());
    return respelled;
}

}  // namespace qs::runtime
