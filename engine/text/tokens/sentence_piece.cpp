#include <bit>
#include <cmath>

#include "text/tokens/encoder.h"
#include "text/tokens/merger.h"
#include "text/tokens/unicode.h"

namespace qs::text::tokens {
namespace {

/// An integer that falls as the score rises.
uint32_t rankOf(float score) {
    const auto bits = std::bit_cast<uint32_t>(std::abs(score));
    return score < 0 ? 0x80000000 + bits : 0x80000000 - bits;
}

/// Joins neighbouring characters whenever the result is a token, the best score first.
class SentencePieceEncoder : public Encoder {
public:
    SentencePieceEncoder(const gguf::Metadata& metadata, const Vocabulary& vocabulary, bool addsSpacePrefix)
        : vocabulary_(vocabulary), addsSpacePrefix_(addsSpacePrefix), ranks_(vocabulary.size()) {
        const gguf::Value* scores = numbersPerToken(metadata, "tokenizer.ggml.scores", ranks_.size());
        for (Token token = 0; token < vocabulary.size(); ++token) {
            if (!vocabulary.isText(token)) continue;
            const auto score = static_cast<float>(scores != nullptr ? scores->number(token) : 0);
            if (std::isnan(score)) throw damagedTokenizer(message("The score of token {} is NaN.", token));
            ranks_[token] = rankOf(score);
            const std::string_view spelling = vocabulary.spelling(token);
            for (size_t at = 0; (at = spelling.find(spaceMark, at + 1)) != std::string_view::npos;) {
                joinsSpace_[static_cast<uint8_t>(spelling[at - 1])] = true;
            }
        }
    }

    void encode(std::string_view text, std::vector<Token>& out) const override {
        std::string buffer(addsSpacePrefix_ ? spaceMark : "");
        appendSpelling(Model::SentencePiece, text, buffer);
        const std::string_view spelled = buffer;

        const auto findMerge = [&](const Merger::Symbol& left, const Merger::Symbol& right) {
            const Token token = findText(spelled.substr(left.begin, right.end - left.begin));
            return token == noToken ? Merge() : Merge{ranks_[token], token};
        };
        const auto emit = [&](const Merger::Symbol& symbol) {
            // Few characters stay alone, so they are looked up only now.
            const std::string_view spelling = spelled.substr(symbol.begin, symbol.end - symbol.begin);
            const Token token = symbol.token != noToken ? symbol.token : findText(spelling);
            if (token != noToken) return out.push_back(token);
            vocabulary_.appendByteTokens(spelling == spaceMark ? " " : spelling, out);
        };
        Merger merger;
        for (uint32_t begin = 0; begin < spelled.size();) {
            const std::string_view rest = spelled.substr(begin);
            // No token spans this place, so finishing here changes nothing and keeps the heap small.
            if (begin > 0 && rest.starts_with(spaceMark) &&
                !joinsSpace_[static_cast<uint8_t>(spelled[begin - 1])]) {
                merger.finish(findMerge, emit);
            }
            const uint32_t end = begin + firstCharacter(rest).length;
            merger.add({noToken, begin, end});
            begin = end;
        }
        merger.finish(findMerge, emit);
    }

private:
    Token findText(std::string_view spelling) const {
        const Token token = vocabulary_.find(spelling);
        return vocabulary_.isText(token) ? token : noToken;
    }

    const Vocabulary& vocabulary_;
    bool addsSpacePrefix_;
    std::vector<uint32_t> ranks_;
    std::array<bool, 256> joinsSpace_ = {};  ///< The bytes that come before a space within some token.
};

}  // namespace

std::unique_ptr<Encoder> makeSentencePieceEncoder(const gguf::Metadata& metadata,
                                                  const Vocabulary& vocabulary, bool addsSpacePrefix) {
    return std::make_unique<SentencePieceEncoder>(metadata, vocabulary, addsSpacePrefix);
}

}  // namespace qs::text::tokens
