#include "convert/tokens.h"

#include <algorithm>

#include "base/error.h"

namespace qs::convert {

Tokens::Tokens(uint32_t size) : types(size, Unused), scores(size, -10000) {
    texts.reserve(size);
    for (uint32_t id = 0; id < size; ++id) texts.push_back(fmt::format("[PAD{}]", id));
}

void Tokens::set(uint64_t id, const std::string& text, TokenType type, float score) {
    if (id >= texts.size()) {
        throw Error(
            "The token {} has id {}, but the model's vocab_size is {}. Is this the model's own tokenizer?",
            text, id, texts.size());
    }
    texts[id] = text;
    types[id] = type;
    scores[id] = score;
}

void Tokens::setOnce(uint64_t id, const std::string& text, TokenType type, float score) {
    if (id < texts.size() && types[id] != Unused && texts[id] != text) {
        throw Error("The tokenizer gives id {} to both {} and {}.", id, texts[id], text);
    }
    set(id, text, type, score);
}

std::optional<uint32_t> Tokens::find(const std::string& text) const {
    const auto found = std::ranges::find_last(texts, text);
    return found.empty() ? std::nullopt : std::optional<uint32_t>(found.begin() - texts.begin());
}

}  // namespace qs::convert
