#include "text/token_list.h"

#include <utf8proc.h>

#include <cmath>

#include "base/utf8.h"
#include "text/tokens/vocabulary.h"

namespace qs::text {
namespace {

std::string kindName(const std::string& model) {
    if (model == "llama") return "SentencePiece";
    if (model == "gpt2") return message("Byte-level BPE");
    if (model == "gemma4") return message("Character-level BPE");
    if (model == "bert") return "WordPiece";
    if (model == "t5") return "Unigram";
    return model;
}

std::optional<gguf::Value> numbersIfSound(const gguf::Metadata& metadata, const char* key, size_t count) {
    const gguf::Value* value = metadata.find(key);
    if (value == nullptr || !value->holdsNumbers() || value->size() != count) return std::nullopt;
    return *value;
}

bool isInvisible(char32_t code) {
    const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP || (code >= 0xFE00 && code <= 0xFE0F);
}

}  // namespace

TokenList::TokenList(const gguf::Metadata& metadata) {
    const std::string model = metadata.label("tokenizer.ggml.model");
    kind_ = kindName(model);
    const gguf::Value* list = metadata.find("tokenizer.ggml.tokens");
    if (list == nullptr || !list->isArray() || list->elementType() != gguf::ValueType::String) return;
    spellings_ = *list;
    types_ = numbersIfSound(metadata, "tokenizer.ggml.token_type", list->size());
    scores_ = numbersIfSound(metadata, "tokenizer.ggml.scores", list->size());
    try {
        // The other kinds spell spaces and bytes as SentencePiece does, or not at all.
        vocabulary_ = std::make_unique<tokens::Vocabulary>(
            metadata, model == "gpt2" ? tokens::Model::BytePair : tokens::Model::SentencePiece);
    } catch (const Error&) {
        // A Tokenizer says what the damage is. The spellings are still worth seeing.
    }
    readRoles(metadata);
}

TokenList::~TokenList() = default;

Token TokenList::size() const {
    return spellings_ ? static_cast<Token>(spellings_->size()) : 0;
}

std::string_view TokenList::spelling(Token token) const {
    return spellings_->string(token);
}

std::string_view TokenList::piece(Token token) const {
    return vocabulary_ ? vocabulary_->piece(token) : spelling(token);
}

std::string TokenList::type(Token token) const {
    if (!types_) return {};
    const double type = types_->number(token);
    if (type == 1) return message("normal");
    if (type == 2) return message("unknown");
    if (type == 3) return message("control");
    if (type == 4) return message("user-defined");
    if (type == 5) return message("unused");
    if (type == 6) return message("byte");
    return types_->elementText(token);
}

double TokenList::score(Token token) const {
    return scores_ ? scores_->number(token) : NAN;
}

std::string_view TokenList::roles(Token token) const {
    const auto found = roles_.find(token);
    return found == roles_.end() ? std::string_view() : found->second;
}

void TokenList::readRoles(const gguf::Metadata& metadata) {
    const std::pair<const char*, std::string> keys[] = {
        {"bos", message("BOS")},
        {"eos", message("EOS")},
        {"eot", message("end of turn")},
        {"eom", message("end of message")},
        {"unknown", message("unknown")},
        {"padding", message("padding")},
        {"seperator", message("separator")},  // Spelled so in the files.
        {"cls", message("class")},
        {"mask", message("mask")},
        {"fim_pre", message("infill prefix")},
        {"fim_suf", message("infill suffix")},
        {"fim_mid", message("infill middle")},
    };
    for (const auto& [key, name] : keys) {
        const gguf::Value* stated = metadata.find(fmt::format("tokenizer.ggml.{}_token_id", key));
        double id =
            stated != nullptr && !stated->isArray() && stated->holdsIntegers() ? stated->number() : -1;
        // SentencePiece has a default for these two.
        if (vocabulary_ && key == std::string_view("bos")) id = vocabulary_->bos().value_or(-1);
        if (vocabulary_ && key == std::string_view("eos")) id = vocabulary_->eos().value_or(-1);
        if (id >= 0 && id < size()) named_.emplace_back(name, static_cast<Token>(id));
    }
    const auto addRole = [&](Token token, const std::string& name) {
        std::string& roles = roles_[token];
        roles.append(roles.empty() ? "" : ", ").append(name);
    };
    for (const auto& [name, token] : named_) addRole(token, name);
    const std::string ends = message("end of turn");
    for (Token token = 0; vocabulary_ && token < size(); ++token) {
        const bool said = token == vocabulary_->eos() || roles(token).find(ends) != std::string_view::npos;
        if (vocabulary_->isEnd(token) && !said) addRole(token, ends);
    }
}

std::string visibleText(std::string_view bytes, size_t limit) {
    std::string shown;
    for (size_t count = 0; !bytes.empty() && count < limit; ++count) {
        const Character character = firstCharacter(bytes);
        const size_t length = character.valid ? character.length : 1;
        if (const size_t spacing = std::string_view("\n\r\t").find(bytes[0]);
            spacing != std::string_view::npos) {
            shown += {'\\', "nrt"[spacing]};
        } else if (bytes[0] == ' ') {
            shown += "␣";
        } else if (character.valid && !isInvisible(character.code)) {
            shown += bytes.substr(0, length);
        } else if (length == 1) {
            shown += fmt::format("\\x{:02X}", static_cast<uint8_t>(bytes[0]));
        } else {
            shown += fmt::format("\\u{:04X}", static_cast<uint32_t>(character.code));
        }
        bytes.remove_prefix(length);
    }
    return bytes.empty() ? shown : shown + "…";
}

}  // namespace qs::text
