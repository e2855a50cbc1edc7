#include "text/tokens/encoder.h"
#include "text/tokens/merge_table.h"
#include "text/tokens/unicode.h"

namespace qs::text::tokens {
namespace {

/// Merges characters in the file's order, a line at a time. One that is no token is spelled in bytes.
class CharacterPairEncoder : public Encoder {
public:
    CharacterPairEncoder(const gguf::Metadata& metadata, const Vocabulary& vocabulary)
        : vocabulary_(vocabulary), merges_(requiredStrings(metadata, "tokenizer.ggml.merges"), vocabulary) {}

    void encode(std::string_view text, std::vector<Token>& out) const override {
        Merger merger;
        while (!text.empty()) {
            const bool breaks = text.front() == '\n';
            const std::string_view run =
                text.substr(0, breaks ? text.find_first_not_of('\n') : text.find('\n'));
            if (const Token whole = breaks ? vocabulary_.find(run) : noToken; vocabulary_.isText(whole)) {
                out.push_back(whole);
            } else {
                encodeRun(run, merger, out);
            }
            text.remove_prefix(run.size());
        }
    }

private:
    void encodeRun(std::string_view run, Merger& merger, std::vector<Token>& out) const {
        std::vector<Token> byteTokens;
        while (!run.empty()) {
            const std::string_view character = run.substr(0, firstCharacter(run).length);
            const Token token = vocabulary_.find(character == " " ? spaceMark : character);
            if (vocabulary_.isText(token)) {
                merger.add({.token = token});
            } else {
                byteTokens.clear();
                vocabulary_.appendByteTokens(character, byteTokens);
                for (const Token byte : byteTokens) merger.add({.token = byte});
            }
            run.remove_prefix(character.size());
        }
        merger.finish(
            [&](const auto& left, const auto& right) { return merges_.find(left.token, right.token); },
            [&](const auto& symbol) { out.push_back(symbol.token); });
    }

    const Vocabulary& vocabulary_;
    MergeTable merges_;
};

}  // namespace

std::unique_ptr<Encoder> makeCharacterPairEncoder(const gguf::Metadata& metadata,
                                                  const Vocabulary& vocabulary) {
    return std::make_unique<CharacterPairEncoder>(metadata, vocabulary);
}

}  // namespace qs::text::tokens
