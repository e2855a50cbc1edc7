#include "text/tokens/vocabulary.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/units.h"
#include "text/tokens/unicode.h"

namespace qs::text::tokens {
namespace {

constexpr size_t maxTokens = size_t{1} << 24;
constexpr size_t maxSpellingBytes = size_t{256} << 20;

/// The value of "<0x41>".
std::optional<uint8_t> spelledByte(std::string_view spelling) {
    if (spelling.size() != 6 || !spelling.starts_with("<0x") || spelling.back() != '>') return std::nullopt;
    uint8_t byte = 0;
    if (std::from_chars(&spelling[3], &spelling[5], byte, 16).ptr != &spelling[5]) return std::nullopt;
    return byte;
}

TokenKind kindOfType(int64_t type, size_t token) {
    using enum TokenKind;
    // Undefined, normal, unknown, control, user-defined, unused, byte.
    constexpr std::array kinds = {Normal, Normal, Control, Control, UserDefined, Unused, Byte};
    if (type < 0 || type >= std::ssize(kinds)) {
        throw damagedTokenizer(message("Token {} has the unknown type {}.", token, type));
    }
    return kinds[type];
}

}  // namespace

Error damagedTokenizer(const std::string& detail) {
    return Error("The file's tokenizer is damaged. {} Download or convert the model again.", detail);
}

const gguf::Value* numbersPerToken(const gguf::Metadata& metadata, const char* key, size_t count) {
    const gguf::Value* value = metadata.find(key);
    if (value != nullptr && (!value->holdsNumbers() || value->size() != count)) {
        throw damagedTokenizer(
            message("{} is {}, but needs a number for each of {} tokens.", key, value->typeText(), count));
    }
    return value;
}

const gguf::Value& requiredStrings(const gguf::Metadata& metadata, const char* key) {
    const gguf::Value* value = metadata.find(key);
    if (value == nullptr) throw damagedTokenizer(message("{} is missing.", key));
    if (!value->isArray() || value->elementType() != gguf::ValueType::String) {
        throw damagedTokenizer(message("{} is {}, not an array of strings.", key, value->typeText()));
    }
    if (value->size() > maxTokens) {
        throw damagedTokenizer(message("{} has more than the limit of {} entries.", key, maxTokens));
    }
    return *value;
}

Vocabulary::Vocabulary(const gguf::Metadata& metadata, Model model) {
    readTokens(metadata, model);
    assignRoles(metadata, model);
    decodePieces(model);
    buildIndex();
}

Token Vocabulary::checked(Token token) const {
    if (token < 0 || token >= size()) {
        throw Error("There is no token {}: this vocabulary's ids go from 0 to {}.", token, size() - 1);
    }
    return token;
}

void Vocabulary::appendByteTokens(std::string_view character, std::vector<Token>& out) const {
    const size_t start = out.size();
    for (const std::string_view bytes : {character, replacementCharacter}) {
        for (const char byte : bytes) out.push_back(byteTokens_[static_cast<uint8_t>(byte)]);
        if (std::find(out.begin() + start, out.end(), noToken) == out.end()) return;
        out.resize(start);
    }
    const auto missing = std::find_if(character.begin(), character.end(),
                                      [&](uint8_t byte) { return byteTokens_[byte] == noToken; });
    throw Error("This model's vocabulary has no token for the byte 0x{:02X}. Remove '{}' from the text.",
                static_cast<uint8_t>(*missing),
                firstCharacter(character).valid ? character : replacementCharacter);
}

size_t Vocabulary::slotOf(std::string_view spelling, uint32_t hash) const {
    const size_t mask = index_.size() - 1;
    for (size_t place = hash & mask;; place = (place + 1) & mask) {
        const Slot& slot = index_[place];
        if (slot.token == noToken || (slot.hash == hash && spellings_[slot.token] == spelling)) return place;
    }
}

void Vocabulary::readTokens(const gguf::Metadata& metadata, Model model) {
    const gguf::Value& list = requiredStrings(metadata, "tokenizer.ggml.tokens");
    const size_t count = list.size();
    if (count == 0) throw damagedTokenizer(message("It has no tokens."));
    const gguf::Value* types = numbersPerToken(metadata, "tokenizer.ggml.token_type", count);
    kinds_.reserve(count);
    for (size_t token = 0; token < count; ++token) {
        const std::string_view text = list.string(token);
        if (spellings_.bytes().size() + text.size() > maxSpellingBytes) {
            throw damagedTokenizer(
                message("Its tokens exceed the limit of {}.", formatBytes(maxSpellingBytes)));
        }
        spellings_.bytes() += text;
        spellings_.finishOne();

        TokenKind kind = types != nullptr ? kindOfType(types->integer(token), token) : TokenKind::Normal;
        if (kind == TokenKind::Normal || kind == TokenKind::Byte) {
            // The spelling decides: converters disagree on the type of byte tokens.
            kind = model == Model::SentencePiece && spelledByte(text) ? TokenKind::Byte : TokenKind::Normal;
        }
        kinds_.push_back(kind);
    }
}

void Vocabulary::decodePieces(Model model) {
    byteTokens_.fill(noToken);
    std::string& bytes = pieces_.bytes();
    bytes.reserve(spellings_.bytes().size());
    for (Token token = 0; token < size(); ++token) {
        const TokenKind role = kinds_[token];
        if (role == TokenKind::Byte) {
            bytes += static_cast<char>(spelledByte(spelling(token)).value_or(0));
        } else if (role == TokenKind::Normal || (isText(token) && model == Model::SentencePiece)) {
            appendBytes(model, spelling(token), bytes);
        } else {
            bytes += spelling(token);
        }
        pieces_.finishOne();
        if (piece(token).size() == 1 && (role == TokenKind::Byte || isText(token))) {
            Token& known = byteTokens_[static_cast<uint8_t>(piece(token)[0])];
            if (known == noToken) known = token;
        }
    }
}

void Vocabulary::buildIndex() {
    index_.resize(std::bit_ceil(kinds_.size() * 3 / 2 + 1));
    for (Token token = 0; token < size(); ++token) {
        const uint32_t hash = hashOf(spelling(token));
        Slot& slot = index_[slotOf(spelling(token), hash)];
        if (!isText(slot.token)) slot = {hash, token};
    }
}

}  // namespace qs::text::tokens
