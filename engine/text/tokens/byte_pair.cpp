#include <bit>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "text/tokens/encoder.h"
#include "text/tokens/merger.h"
#include "text/tokens/pre_tokenizers.h"
#include "text/tokens/unicode.h"
#include "text/tokens/word_splitter.h"

namespace qs::text::tokens {
namespace {

/// The file's merges, by the ids of their two halves.
class MergeTable {
public:
    MergeTable(const gguf::Value& merges, const Vocabulary& vocabulary)
        : slots_(std::bit_ceil(merges.size() * 3 / 2 + 1)) {
        constexpr size_t perTask = 4096;
        std::vector<Slot> entries(merges.size());
        parallelFor(divideUp(entries.size(), perTask), [&](size_t task) {
            std::string joined;
            for (size_t rank = task * perTask; rank < std::min(entries.size(), (task + 1) * perTask);
                 ++rank) {
                entries[rank] = entryOf(merges.string(rank), rank, vocabulary, joined);
            }
        });
        // In a loop of their own, these cache misses overlap.
        for (const Slot& entry : entries) {
            if (!vocabulary.isText(entry.merge.token)) continue;
            Slot& slot = slots_[placeOf(entry.left, entry.right)];
            if (slot.left == noToken) slot = entry;
        }
    }

    Merge find(Token left, Token right) const { return slots_[placeOf(left, right)].merge; }

private:
    struct Slot {
        Token left = noToken;
        Token right = noToken;
        Merge merge;
    };

    static Slot entryOf(std::string_view text, uint32_t rank, const Vocabulary& vocabulary,
                        std::string& joined) {
        const size_t space = text.find(' ', 1);
        if (space == std::string_view::npos) {
            throw damagedTokenizer(message("Merge {} is not two tokens with a space between.", rank));
        }
        const std::string_view first = text.substr(0, space);
        const std::string_view second = text.substr(space + 1);
        const Token left = vocabulary.find(first);
        const Token right = vocabulary.find(second);
        const Token result = vocabulary.find(joined.assign(first).append(second));
        if (left == noToken || right == noToken || result == noToken) {
            throw damagedTokenizer(message("Merge {} needs a token that the vocabulary lacks.", rank));
        }
        return {left, right, {rank, result}};
    }

    size_t placeOf(Token left, Token right) const {
        const size_t mask = slots_.size() - 1;
        const uint64_t key = static_cast<uint64_t>(left) << 24 | static_cast<uint64_t>(right);
        for (size_t place = (key * 0x9E3779B97F4A7C15 >> 38) & mask;; place = (place + 1) & mask) {
            const Slot& slot = slots_[place];
            if (slot.left == noToken || (slot.left == left && slot.right == right)) return place;
        }
    }

    std::vector<Slot> slots_;
};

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
