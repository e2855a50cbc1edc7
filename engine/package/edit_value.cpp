#include "package/edit_value.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/json_field.h"
#include "base/mapped_file.h"
#include "base/strings.h"
#include "base/system.h"
#include "base/utf8.h"

namespace qs::package {
namespace {

using gguf::Value;
using gguf::ValueType;
using enum gguf::ValueType;

constexpr const char* tokenIdKeys = "tokenizer.ggml.*_token_id";

constexpr std::pair<const char*, ValueType> knownTypes[] = {
    {tokenIdKeys, U32},
    {"tokenizer.ggml.add_*", Bool},
    {"tokenizer.chat_template", String},
    {"tokenizer.chat_template.*", String},
    {"general.name", String},
    {"general.version", String},
    {"general.description", String},
    {"general.alignment", U32},
    {"general.file_type", U32},
    {"general.quantization_version", U32},
    {"general.sampling.top_k", I32},
    {"general.sampling.temp", F32},
    {"general.sampling.*_p", F32},
    {"*.context_length", U32},
    {"*.rope.freq_base", F32},
    {"*.rope.scaling.factor", F32},
    {"*.rope.scaling.original_context_length", U32},
};

template <class T>
std::optional<T> numberIn(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    T number{};
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
    if (failure != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
    return number;
}

std::optional<bool> booleanIn(std::string_view text) {
    const std::string word = lowerCase(std::string(trimmed(text)));
    if (word == "true" || word == "1") return true;
    if (word == "false" || word == "0") return false;
    return std::nullopt;
}

bool isUtf8Text(std::string_view text) {
    for (Character character; !text.empty(); text.remove_prefix(character.length)) {
        character = firstCharacter(text);
        if (!character.valid) return false;
    }
    return true;
}

template <class T>
Value numberValue(const std::string& key, const std::string& text) {
    if (const std::optional<T> number = numberIn<T>(text)) return Value::scalar(*number);
    using Limits = std::numeric_limits<T>;
    const std::string type = Value::scalar(T{}).typeText();
    if (!Limits::is_integer)
        throw Error("{} takes a finite number that fits {}, not \"{}\".", key, type, text);
    throw Error("{} is {}, so it takes a whole number from {} to {}, not \"{}\".", key, type,
                +Limits::lowest(), +Limits::max(), text);
}

Value parse(const std::string& key, const std::string& text, ValueType type) {
    switch (type) {
            // clang-format off
        case U8: return numberValue<uint8_t>(key, text);
        case I8: return numberValue<int8_t>(key, text);
        case U16: return numberValue<uint16_t>(key, text);
        case I16: return numberValue<int16_t>(key, text);
        case U32: return numberValue<uint32_t>(key, text);
        case I32: return numberValue<int32_t>(key, text);
        case U64: return numberValue<uint64_t>(key, text);
        case I64: return numberValue<int64_t>(key, text);
        case F32: return numberValue<float>(key, text);
        case F64: return numberValue<double>(key, text);
        // clang-format on
        case Bool:
            if (const std::optional<bool> flag = booleanIn(text)) return Value::scalar(*flag);
            throw Error("{} takes true or false, not \"{}\".", key, text);
        case String:
            if (isUtf8Text(text)) return Value::scalar(text);
            throw Error("The text for {} is not UTF-8.", key);
        case Array:
            break;
    }
    throw Error("{} holds a list, and only single values can be set.", key);
}

ValueType typeFor(const Edit& edit, const std::string& text, const Value* old) {
    if (old && old->isArray()) return Array;
    if (edit.type) return *edit.type;
    if (old) return old->elementType();
    if (const auto known = knownType(edit.key)) return *known;
    if (!numberIn<double>(text) && !booleanIn(text)) return String;
    throw Error(
        "The file has no key {0}. Check its spelling or, to add it, give its type: {0}:u32={1}, or i32, "
        "f32, bool, string and so on.",
        edit.key, text);
}

/// The id, as text, of a token that is given by its id or its spelling.
std::string tokenIdIn(const std::string& key, const std::string& text, const gguf::Metadata& metadata) {
    const Value* tokens = metadata.find("tokenizer.ggml.tokens");
    if (!tokens || !tokens->isArray() || tokens->elementType() != String) return text;
    if (const std::optional<double> id = numberIn<double>(text)) {
        if (*id >= 0 && *id < static_cast<double>(tokens->size())) return text;
        throw Error("{} cannot be {}: the vocabulary has {} tokens, counted from 0.", key, text,
                    tokens->size());
    }
    for (size_t id = 0; id < tokens->size(); ++id) {
        if (tokens->string(id) == text) return std::to_string(id);
    }
    throw Error("{} cannot be \"{}\": the vocabulary has no such token. Give a token's id or exact text.",
                key, text);
}

void checkNewKey(const std::string& key) {
    const bool plain =
        std::ranges::all_of(key, [](char character) { return character > ' ' && character <= '~'; });
    if (!plain || key.empty() || key.size() > 255)
        throw Error("\"{}\" cannot be a key, which is 1 to 255 ASCII characters without spaces.", key);
}

void checkAlignment(const Value& value) {
    const uint64_t alignment = value.elementType() == U32 ? value.integer() : 0;
    if (!std::has_single_bit(alignment) || alignment < 32 || alignment > 65'536)
        throw Error("general.alignment must be a u32 and a power of two from 32 to 65536.");
}

}  // namespace

std::optional<ValueType> knownType(const std::string& key) {
    for (const auto& [pattern, type] : knownTypes) {
        if (matchesGlob(key, pattern)) return type;
    }
    return std::nullopt;
}

std::optional<ValueType> scalarTypeNamed(std::string_view name) {
    for (const ValueType type : {U8, I8, U16, I16, U32, I32, U64, I64, F32, F64, Bool, String}) {
        if (gguf::typeName(type) == lowerCase(std::string(name))) return type;
    }
    return std::nullopt;
}

std::string readChatTemplate(const std::filesystem::path& path) {
    std::string text = readText(path, maxTextBytes);
    if (lowerCase(path.extension()) != ".json") return text;
    return Field::parse(text, path)["chat_template"].string();
}

Value valueOf(const Edit& edit, const gguf::Metadata& metadata) {
    const Value* old = metadata.find(edit.key);
    if (!old) checkNewKey(edit.key);
    std::string text = edit.text.value_or("");
    if (matchesGlob(edit.key, tokenIdKeys)) text = tokenIdIn(edit.key, text, metadata);
    Value value = parse(edit.key, text, typeFor(edit, text, old));
    if (edit.key == "general.alignment") checkAlignment(value);
    return value;
}

}  // namespace qs::package
