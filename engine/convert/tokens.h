#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace qs::convert {

/// GGUF and SentencePiece number these alike.
enum TokenType : int32_t { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

/// A token for each row of the embedding.
struct Tokens {
    std::vector<std::string> texts;
    std::vector<int32_t> types;
    std::vector<float> scores;  ///< Only SentencePiece has a use for them.

    /// Placeholders, named as by other converters.
    explicit Tokens(uint32_t size);

    /// Refuses an id beyond the embedding.
    void set(uint64_t id, const std::string& text, TokenType type, float score = 0);
    /// Also refuses an id that another token has.
    void setOnce(uint64_t id, const std::string& text, TokenType type, float score = 0);
    std::optional<uint32_t> find(const std::string& text) const;
};

/// One that the tokenizer matches whole, before it merges.
struct AddedToken {
    uint64_t id;
    std::string text;
    TokenType type;
    bool heedsNeighbours = false;  ///< Swallows the spaces beside it, or matches only as a whole word.
};

}  // namespace qs::convert
