#pragma once

#include <array>

#include "text/tokenizer.h"
#include "text/tokens/spelling.h"

namespace qs::text::tokens {

constexpr Token noToken = -1;

enum class TokenKind : uint8_t {
    Normal,
    UserDefined,  ///< Text that is matched whole, before merging.
    Byte,         ///< SentencePiece's <0x41>.
    Control,      ///< Never made from plain text. Includes the unknown token.
    Unused,
};

/// `detail` is a whole sentence.
Error damagedTokenizer(const std::string& detail);

/// The array under `key`, or null if there is none; an Error if it does not hold `count` numbers.
const gguf::Value* numbersPerToken(const gguf::Metadata& metadata, const char* key, size_t count);
/// The array of strings under `key`; an Error if there is none.
const gguf::Value& requiredStrings(const gguf::Metadata& metadata, const char* key);

/// A file's tokens: how each is spelled, what it stands for, and what it is for.
class Vocabulary {
public:
    Vocabulary(const gguf::Metadata& metadata, Model model);

    Token size() const { return static_cast<Token>(kinds_.size()); }
    /// Returns `token`, or throws if there is no such one. The other members do not check.
    Token checked(Token token) const;

    std::string_view spelling(Token token) const { return spellings_[token]; }
    std::string_view piece(Token token) const { return pieces_[token]; }
    TokenKind kind(Token token) const { return kinds_[token]; }
    bool isEnd(Token token) const { return ends_[token]; }
    /// Whether merging may produce it.
    bool isText(Token token) const { return token != noToken && kinds_[token] <= TokenKind::UserDefined; }
    std::optional<Token> bos() const { return bos_; }
    std::optional<Token> eos() const { return eos_; }

    /// The token so spelled, or noToken. Among equals, the first that is text.
    Token find(std::string_view spelling) const { return index_[slotOf(spelling, hashOf(spelling))].token; }
    /// Appends a token for each byte of one character, or for each byte of U+FFFD if any is missing.
    void appendByteTokens(std::string_view character, std::vector<Token>& out) const;

private:
    class StringList {
    public:
        std::string& bytes() { return bytes_; }
        /// Makes an element of what was added to bytes().
        void finishOne() { offsets_.push_back(bytes_.size()); }
        std::string_view operator[](size_t index) const {
            return {bytes_.data() + offsets_[index], offsets_[index + 1] - offsets_[index]};
        }

    private:
        std::string bytes_;
        std::vector<uint32_t> offsets_ = {0};
    };

    struct Slot {
        uint32_t hash = 0;
        Token token = noToken;
    };

    static uint32_t hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }
    size_t slotOf(std::string_view spelling, uint32_t hash) const;

    void readTokens(const gguf::Metadata& metadata, Model model);
    void assignRoles(const gguf::Metadata& metadata, Model model);
    void decodePieces(Model model);
    void buildIndex();

    StringList spellings_;
    StringList pieces_;
    std::vector<TokenKind> kinds_;
    std::vector<bool> ends_;
    std::vector<Slot> index_;
    std::array<Token, 256> byteTokens_ = {};
    std::optional<Token> bos_;
    std::optional<Token> eos_;
};

}  // namespace qs::text::tokens
