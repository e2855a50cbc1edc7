#include "text/tokens/encoder.h"
#include "text/tokens/merge_table.h"
#include "text/tokens/pre_tokenizers.h"
#include "text/tokens/unicode.h"
#include "text/tokens/word_splitter.h"

namespace qs::text::tokens {
namespace {

/// Splits text into words, then merges each word's bytes in the file's order.
class BytePairEncoder : public Encoder {
public:
    BytePairEncoder(const gguf::Metadata& metadata, const Vocabulary& vocabulary, const PreTokenizer& rules)
        : vocabulary_(vocabulary),
          merges_(requiredStrings(metadata, "tokenizer.ggml.merges"), vocabulary),
          splitter_(rules.patterns),
          prefersWholeWords_(rules.prefersWholeWords),
          composes_(metadata.boolean("tokenizer.ggml.normalizer.nfc").value_or(rules.composes)) {}

    void encode(std::string_view text, std::vector<Token>& out) const override {
        Workspace workspace;
        const WordSplitter::Sink takeWord = [&](std::string_view word) { encodeWord(word, workspace, out); };
        while (!text.empty()) {
            const bool valid = firstCharacter(text).valid;
            const std::string_view run =
                text.substr(0, leadingRun(text, [&](const Character& next) { return next.valid == valid; }));
            if (!valid) {
                takeWord(run);
            } else if (composes_) {
                splitter_.split(composed(run), takeWord);
            } else {
                splitter_.split(run, takeWord);
            }
            text.remove_prefix(run.size());
        }
    }

private:
    struct Workspace {
        std::string spelling;
        std::vector<Token> byteTokens;
        Merger merger;
    };

    void encodeWord(std::string_view word, Workspace& workspace, std::vector<Token>& out) const {
        if (prefersWholeWords_) {
            workspace.spelling.clear();
            appendSpelling(Model::BytePair, word, workspace.spelling);
            const Token whole = vocabulary_.find(workspace.spelling);
            if (whole != noToken && vocabulary_.kind(whole) == TokenKind::Normal) return out.push_back(whole);
        }
        workspace.byteTokens.clear();
        while (!word.empty()) {
            const size_t length = firstCharacter(word).length;
            vocabulary_.appendByteTokens(word.substr(0, length), workspace.byteTokens);
            word.remove_prefix(length);
        }
        for (const Token token : workspace.byteTokens) workspace.merger.add({.token = token});
        workspace.merger.finish(
            [&](const auto& left, const auto& right) { return merges_.find(left.token, right.token); },
            [&](const auto& symbol) { out.push_back(symbol.token); });
    }

    const Vocabulary& vocabulary_;
    MergeTable merges_;
    WordSplitter splitter_;
    bool prefersWholeWords_;
    bool composes_;
};

}  // namespace

std::unique_ptr<Encoder> makeBytePairEncoder(const gguf::Metadata& metadata, const Vocabulary& vocabulary,
                                             const PreTokenizer& rules) {
    return std::make_unique<BytePairEncoder>(metadata, vocabulary, rules);
}

}  // namespace qs::text::tokens
