// Which tokens are chat structure. Files often type them as ordinary text, so their spelling counts too.

#include <algorithm>
#include <limits>

#include "text/tokens/vocabulary.h"

namespace qs::text::tokens {
namespace {

constexpr auto endSpellings = std::to_array<std::string_view>({
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|im_end|>",
    "<|ifm|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|eot|>",
    "<|EOT|>",
    "<|end|>",
    "<|return|>",
    "<|call|>",
    "<|calls|>",
    "<|flush|>",
    "<|END_OF_TURN_TOKEN|>",
    "<｜end▁of▁sentence｜>",
    "<end_of_turn>",
    "<end_of_utterance>",
    "<turn|>",
    "<|tool_response>",
    "<|content_model_end_sampling|>",
    "<eos>",
    "<EOT>",
    "▁<EOT>",
    "[EOT]",
    "[EOS]",
    "[e~[",
});

constexpr auto turnSpellings = std::to_array<std::string_view>({
    "<start_of_turn>",
    "<|\"|>",
    "[INST]",
    "[/INST]",
    "[SYSTEM_PROMPT]",
    "[/SYSTEM_PROMPT]",
});

bool isAmong(std::span<const std::string_view> list, std::string_view spelling) {
    return std::find(list.begin(), list.end(), spelling) != list.end();
}

/// <|name|>, with plain or full-width bars.
bool isBarred(std::string_view spelling) {
    const bool framed = (spelling.starts_with("<|") && spelling.ends_with("|>")) ||
                        (spelling.starts_with("<｜") && spelling.ends_with("｜>"));
    return framed && std::any_of(spelling.begin(), spelling.end(),
                                 [](char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; });
}

/// Gemma 4's <|name> and <name|>.
bool isHalfBarred(std::string_view spelling) {
    if (spelling.size() < 4 || spelling.front() != '<' || spelling.back() != '>') return false;
    const bool opens = spelling[1] == '|';
    if (!opens && !spelling.ends_with("|>")) return false;
    const std::string_view name = spelling.substr(opens ? 2 : 1, spelling.size() - 3);
    return std::all_of(name.begin(), name.end(),
                       [](char byte) { return (byte >= 'a' && byte <= 'z') || byte == '_'; });
}

std::optional<Token> namedToken(const gguf::Metadata& metadata, const char* key, Token count,
                                Token fallback = noToken) {
    const std::optional<int64_t> id = metadata.integer(key);
    if (!id) return fallback != noToken && fallback < count ? std::optional(fallback) : std::nullopt;
    // Converters write -1, signed or not, for "none".
    if (*id == -1 || *id == std::numeric_limits<uint32_t>::max()) return std::nullopt;
    if (*id < 0 || *id >= count) {
        throw damagedTokenizer(message("{} is {}, but there are only {} tokens.", key, *id, count));
    }
    return static_cast<Token>(*id);
}

}  // namespace

void Vocabulary::assignRoles(const gguf::Metadata& metadata, Model model) {
    // Other kinds spell their tokens as SentencePiece does, but lack its default ids.
    const bool sentencePiece = metadata.label("tokenizer.ggml.model") == "llama";
    bos_ = namedToken(metadata, "tokenizer.ggml.bos_token_id", size(), sentencePiece ? 1 : noToken);
    eos_ = namedToken(metadata, "tokenizer.ggml.eos_token_id", size(), sentencePiece ? 2 : noToken);
    const bool bosIsTag = bos_ && spelling(*bos_) == "<s>";

    ends_.resize(size());
    Token plainEnd = noToken;
    bool hasCallEnd = false;
    for (Token token = 0; token < size(); ++token) {
        const std::string_view text = spelling(token);
        if (!text.ends_with('>') && !text.starts_with('[')) continue;
        // In Qwen's and Gemma's vocabularies </s> is only an HTML tag.
        const bool closesSequence = text == "</s>" && (bosIsTag || kinds_[token] == TokenKind::Control);
        ends_[token] = closesSequence || isAmong(endSpellings, text);
        if (ends_[token] || isBarred(text) || isHalfBarred(text) || isAmong(turnSpellings, text))
            kinds_[token] = TokenKind::Control;
        if (text == "<|end|>") plainEnd = token;
        hasCallEnd = hasCallEnd || text == "<|call|>" || text == "<|calls|>";
    }

    const auto makeControl = [&](Token token) {
        // A token for one byte must stay text, or that byte could not be written.
        std::string bytes;
        appendBytes(model, spelling(token), bytes);
        if (bytes.size() != 1 && kinds_[token] != TokenKind::Byte) kinds_[token] = TokenKind::Control;
    };
    if (bos_) makeControl(*bos_);
    for (const std::optional<Token> end : {eos_, namedToken(metadata, "tokenizer.ggml.eot_token_id", size()),
                                           namedToken(metadata, "tokenizer.ggml.eom_token_id", size())}) {
        if (!end) continue;
        ends_[*end] = true;
        makeControl(*end);
    }
    // In formats such as Harmony, <|end|> only closes one part of a reply, whatever the file calls it.
    if (hasCallEnd && plainEnd != noToken) ends_[plainEnd] = false;
}

}  // namespace qs::text::tokens
