#include "text/tokenizer.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "text/tokens/encoder.h"
#include "text/tokens/literal_matcher.h"
#include "text/tokens/pre_tokenizers.h"

namespace qs::text {
namespace {

using namespace tokens;

Model modelOf(const gguf::Metadata& metadata) {
    const std::string name = metadata.string("tokenizer.ggml.model").value_or("none");
    if (name == "llama" || name == "gemma4") return Model::SentencePiece;
    if (name == "gpt2") return Model::BytePair;
    if (name == "none" || name == "no_vocab") {
        throw Error("This file has no tokenizer, so it cannot read text. Open a language model instead.");
    }
    throw Error(
        "The tokenizer model '{}' is not supported. Use a file whose tokenizer is 'llama', 'gpt2' or "
        "'gemma4'.",
        name);
}

/// Phi-3's special tokens swallow the white space after them, which its files do not record.
bool isPhi3(const gguf::Metadata& metadata) {
    const std::string name = lowerCase(metadata.string("general.name").value_or(""));
    return metadata.string("general.architecture") == "phi3" || name.find("phi3") != std::string::npos ||
           name.find("phi-3") != std::string::npos;
}

}  // namespace

class Tokenizer::Implementation {
public:
    Implementation(const gguf::Metadata& metadata, Model model, const std::string& preTokenizer)
        : vocabulary(metadata, model),
          controls_(vocabulary, TokenKind::Control),
          userDefined_(vocabulary, TokenKind::UserDefined) {
        bool bosByDefault = true;
        const bool isGemma4 = metadata.label("tokenizer.ggml.model") == "gemma4";
        if (isGemma4) {
            encoder_ = makeCharacterPairEncoder(metadata, vocabulary);
        } else if (model == Model::SentencePiece) {
            addsSpacePrefix = metadata.boolean("tokenizer.ggml.add_space_prefix").value_or(true);
            stripsAfterSpecials_ = isPhi3(metadata);
            encoder_ = makeSentencePieceEncoder(metadata, vocabulary, addsSpacePrefix);
        } else {
            PreTokenizer rules = findPreTokenizer(
                preTokenizer.empty() ? metadata.string("tokenizer.ggml.pre").value_or("") : preTokenizer);
            // SmolLM3 prefers whole words, but its files bear the name of rules that do not.
            if (metadata.label("general.architecture") == "smollm3") rules.prefersWholeWords = true;
            bosByDefault = rules.addsBos;
            encoder_ = makeBytePairEncoder(metadata, vocabulary, rules);
        }
        const bool hasBos = vocabulary.bos().has_value();
        addsBos = metadata.boolean("tokenizer.ggml.add_bos_token").value_or(bosByDefault && hasBos);
        // The first files of Gemma 4 say no, though the model needs it.
        addsBos = addsBos || (isGemma4 && hasBos);
        if (addsBos && !hasBos) throw damagedTokenizer(message("It asks for a BOS token but names none."));
    }

    std::vector<Token> encode(std::string_view text, std::span<const MarkedText::Range> userRanges) const {
        if (text.size() > maxTextBytes) {
            throw Error("The text is larger than the limit of {}. Split it into parts.",
                        formatBytes(maxTextBytes));
        }
        std::vector<Token> out;
        size_t done = 0;
        // Only the search for control tokens knows of the ranges, so they change nothing else.
        const auto takeControls = [&](size_t from, size_t to) {
            while (const auto match = controls_.find(text.substr(0, to), std::max(from, done))) {
                encodePlain(text.substr(done, match->begin - done), out);
                done = takeSpecial(text, *match, out);
            }
        };
        size_t from = 0;
        for (const MarkedText::Range& range : userRanges) {
            takeControls(from, range.begin);
            from = std::max(from, range.end);
        }
        takeControls(from, text.size());
        encodePlain(text.substr(done), out);
        return out;
    }

    Vocabulary vocabulary;
    bool addsBos = false;
    bool addsSpacePrefix = false;

private:
    void encodePlain(std::string_view text, std::vector<Token>& out) const {
        size_t done = 0;
        while (done < text.size()) {
            const auto match = userDefined_.find(text, done);
            const size_t end = match ? match->begin : text.size();
            if (end > done) encoder_->encode(text.substr(done, end - done), out);
            done = match ? takeSpecial(text, *match, out) : end;
        }
    }

    /// Returns where the text goes on.
    size_t takeSpecial(std::string_view text, const LiteralMatcher::Match& match,
                       std::vector<Token>& out) const {
        out.push_back(match.token);
        const std::string_view spelling = vocabulary.spelling(match.token);
        if (!stripsAfterSpecials_ || spelling == "<s>" || spelling == "<unk>" ||
            spelling == "<|endoftext|>") {
            return match.end;
        }
        return std::min(text.find_first_not_of(" \t\n\v\f\r", match.end), text.size());
    }

    LiteralMatcher controls_;
    LiteralMatcher userDefined_;
    std::unique_ptr<const Encoder> encoder_;
    bool stripsAfterSpecials_ = false;
};

Tokenizer::Tokenizer(const gguf::Metadata& metadata, const std::string& preTokenizer)
    : implementation_(std::make_unique<Implementation>(metadata, modelOf(metadata), preTokenizer)) {}

Tokenizer::~Tokenizer() = default;

std::vector<Token> Tokenizer::encode(std::string_view text, bool parseControl) const {
    const MarkedText::Range whole = {0, text.size()};
    return implementation_->encode(text, {&whole, parseControl ? 0u : 1u});
}

std::vector<Token> Tokenizer::encodePrompt(const MarkedText& prompt) const {
    std::vector<Token> ids = implementation_->encode(prompt.text, prompt.userRanges);
    if (const std::optional<Token> first = bos()) {
        const auto rest = std::find_if(ids.begin(), ids.end(), [&](Token id) { return id != *first; });
        if (rest != ids.begin()) {
            ids.erase(ids.begin() + 1, rest);
        } else if (implementation_->addsBos) {
            ids.insert(ids.begin(), *first);
        }
    }
    return ids;
}

size_t Tokenizer::size() const {
    return implementation_->vocabulary.size();
}

std::string_view Tokenizer::piece(Token token) const {
    return implementation_->vocabulary.piece(implementation_->vocabulary.checked(token));
}

bool Tokenizer::isControl(Token token) const {
    const TokenKind kind = implementation_->vocabulary.kind(implementation_->vocabulary.checked(token));
    return kind == TokenKind::Control || kind == TokenKind::Unused;
}

bool Tokenizer::isEnd(Token token) const {
    return implementation_->vocabulary.isEnd(implementation_->vocabulary.checked(token));
}

std::optional<Token> Tokenizer::bos() const {
    return implementation_->vocabulary.bos();
}

std::optional<Token> Tokenizer::eos() const {
    return implementation_->vocabulary.eos();
}

bool Tokenizer::addsSpacePrefix() const {
    return implementation_->addsSpacePrefix;
}

}  // namespace qs::text
