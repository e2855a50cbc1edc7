#include "text/model_template.h"

#include "text/tokens/spelling.h"

namespace qs::text {
namespace {

constexpr std::string_view templateKey = "tokenizer.chat_template";

std::string_view textOf(const gguf::Value* value) {
    return value && !value->isArray() && value->elementType() == gguf::ValueType::String ? value->string()
                                                                                         : "";
}

std::string tokenText(const gguf::Metadata& metadata, const char* idKey, size_t sentencePieceId) {
    const gguf::Value* list = metadata.find("tokenizer.ggml.tokens");
    if (!list || list->elementType() != gguf::ValueType::String) return {};
    const std::string model = metadata.label("tokenizer.ggml.model");
    double id = model == "llama" ? static_cast<double>(sentencePieceId) : -1;
    if (const gguf::Value* stated = metadata.find(idKey)) {
        id = stated->holdsIntegers() && !stated->isArray() ? stated->number() : -1;
    }
    if (id < 0 || id >= static_cast<double>(list->size())) return {};

    // A token for one byte stays ordinary text, so a prompt must hold that byte and not its spelling.
    const std::string_view spelling = list->string(static_cast<size_t>(id));
    std::string bytes;
    tokens::appendBytes(model == "gpt2" ? tokens::Model::BytePair : tokens::Model::SentencePiece, spelling,
                        bytes);
    return bytes.size() == 1 ? bytes : std::string(spelling);
}

}  // namespace

std::string_view templateSource(const gguf::Metadata& metadata) {
    return textOf(metadata.find(templateKey));
}

std::vector<NamedTemplate> templatesOf(const gguf::Metadata& metadata) {
    std::vector<NamedTemplate> found;
    if (const std::string_view source = templateSource(metadata); !source.empty())
        found.push_back({{}, source});
    const std::string prefix = std::string(templateKey) + ".";
    for (const auto& [key, value] : metadata.entries()) {
        if (key.size() <= prefix.size() || !key.starts_with(prefix) || textOf(&value).empty()) continue;
        found.push_back({std::string_view(key).substr(prefix.size()), textOf(&value)});
    }
    return found;
}

std::string bosText(const gguf::Metadata& metadata) {
    return tokenText(metadata, "tokenizer.ggml.bos_token_id", 1);
}

std::string eosText(const gguf::Metadata& metadata) {
    return tokenText(metadata, "tokenizer.ggml.eos_token_id", 2);
}

ChatTemplate modelTemplate(const gguf::Metadata& metadata, std::string_view source) {
    if (source.empty()) {
        throw TemplateError(
            "This file has no chat template, so it may be a base model that only continues text.");
    }
    return {source, bosText(metadata), eosText(metadata)};
}

}  // namespace qs::text
