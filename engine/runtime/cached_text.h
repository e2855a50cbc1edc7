#pragma once

#include <span>
#include <vector>

#include "text/tokenizer.h"

namespace qs::runtime {

/// The tokens that a cache holds, and which of them the model chose.
class CachedText {
public:
    enum class Origin : uint8_t { Prompt, Model };

    std::span<const text::Token> tokens() const { return tokens_; }
    int size() const { return static_cast<int>(tokens_.size()); }

    void append(std::span<const text::Token> tokens, Origin origin);
    void keepPrefixOf(std::span<const text::Token> prompt);

    /// A model may spell a word with other tokens than the tokenizer would. Gives `prompt` with the model's
    /// own spelling wherever the cache has it, so that an earlier reply is not computed again.
    std::vector<text::Token> respell(std::span<const text::Token> prompt,
                                     const text::Tokenizer& tokenizer) const;

private:
    std::vector<text::Token> tokens_;
    std::vector<Origin> origins_;
};

}  // namespace qs::runtime
