#pragma once

#include <unordered_map>

#include "text/tokenizer.h"

namespace qs::text {

namespace tokens {
class Vocabulary;
}

/// A file's vocabulary, to look at. Unlike a Tokenizer it takes any kind, and one that is damaged.
/// Immutable, so threads may share it.
class TokenList {
public:
    explicit TokenList(const gguf::Metadata& metadata);
    ~TokenList();

    /// "SentencePiece" and so on, or else the file's own word for it.
    const std::string& kind() const { return kind_; }
    /// 0 if the file lists no tokens.
    Token size() const;
    /// As stored.
    std::string_view spelling(Token token) const;
    /// The bytes that it stands for. In a damaged vocabulary, its spelling.
    std::string_view piece(Token token) const;
    /// "normal", "control" and so on, as stored; empty if the file does not say.
    std::string type(Token token) const;
    bool isNormal(Token token) const { return !types_ || types_->number(token) == 1; }
    bool hasScores() const { return scores_.has_value(); }
    /// NaN without scores.
    double score(Token token) const;
    /// "BOS", "end of turn" and so on, with commas; empty for most tokens.
    std::string_view roles(Token token) const;
    /// Those that the file names, such as BOS, with that name.
    const std::vector<std::pair<std::string, Token>>& named() const { return named_; }

private:
    void readRoles(const gguf::Metadata& metadata);

    std::string kind_;
    std::optional<gguf::Value> spellings_;
    std::optional<gguf::Value> types_;
    std::optional<gguf::Value> scores_;
    std::unique_ptr<const tokens::Vocabulary> vocabulary_;
    std::vector<std::pair<std::string, Token>> named_;
    std::unordered_map<Token, std::string> roles_;
};

/// Bytes on one line, with nothing invisible: a space is U+2423, and others are escaped as \n, \xE2 or
/// \u200B. Stops with an ellipsis after `limit` characters.
std::string visibleText(std::string_view bytes, size_t limit);

}  // namespace qs::text
