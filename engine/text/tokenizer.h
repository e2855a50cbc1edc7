#pragma once

#include <memory>
#include <optional>
#include <span>

#include "base/error.h"
#include "gguf/metadata.h"
#include "text/marked_text.h"

namespace qs::text {

using Token = int32_t;

/// The file names no pre-tokenizer, or one that we lack. The user can choose from preTokenizerNames().
class UnknownPreTokenizer : public Error {
public:
    using Error::Error;
};
std::vector<std::string> preTokenizerNames();

/// Longer text is refused, as merging needs many times its size in memory.
constexpr size_t maxTextBytes = size_t{64} << 20;

/// The tokenizer that a file's metadata describes. Immutable, so threads may share it.
class Tokenizer {
public:
    /// A non-empty `preTokenizer` replaces the file's.
    explicit Tokenizer(const gguf::Metadata& metadata, const std::string& preTokenizer = {});
    ~Tokenizer();

    /// Adds no BOS. Control tokens are recognised only with `parseControl`.
    std::vector<Token> encode(std::string_view text, bool parseControl = false) const;
    /// Recognises control tokens only outside the user's ranges. Starts with exactly one BOS if the file or
    /// the text asks for one.
    std::vector<Token> encodePrompt(const MarkedText& prompt) const;

    size_t size() const;
    /// The bytes that a token stands for; a control token's are its spelling.
    std::string_view piece(Token token) const;
    bool isControl(Token token) const;
    /// Whether it ends a reply: EOS, or any end-of-turn token.
    bool isEnd(Token token) const;
    std::optional<Token> bos() const;
    std::optional<Token> eos() const;
    /// Whether SentencePiece's leading space is added to text.
    bool addsSpacePrefix() const;

private:
    class Implementation;
    std::unique_ptr<const Implementation> implementation_;
};

/// Turns tokens into valid UTF-8 as they arrive. Control tokens give no text, but for the marks of thinking.
class Detokenizer {
public:
    /// With `startsText`, the space that the tokenizer puts before a text is taken off again.
    explicit Detokenizer(const Tokenizer& tokenizer, bool startsText = false);
    /// Holds back the bytes of an unfinished character, and replaces invalid ones with U+FFFD.
    std::string push(Token token);
    std::string flush();

private:
    std::string release(bool atEnd);

    const Tokenizer* tokenizer_;
    bool dropsSpace_;
    std::string held_;
};

}  // namespace qs::text
