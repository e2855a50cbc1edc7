#include "models/keys.h"

#include <cmath>

namespace qs::models {

int Keys::count(const char* key, int most, std::optional<int> fallback, size_t layer) const {
    return integer(key, 1, most, fallback, layer);
}

int Keys::countOrNone(const char* key, int most, size_t layer) const {
    return integer(key, 0, most, 0, layer);
}

std::vector<uint64_t> Keys::list(const char* key, size_t count) const {
    const gguf::Value* value = find(key);
    if (!value || !value->holdsIntegers() || value->size() < count) refuse(key);
    std::vector<uint64_t> numbers(value->size());
    for (size_t index = 0; index < numbers.size(); ++index)
        numbers[index] =
            value->elementType() == gguf::ValueType::U64 ? value->unsigned64(index) : value->integer(index);
    return numbers;
}

bool Keys::flag(const char* key, bool fallback) const {
    return integer(key, 0, 1, fallback, 0) == 1;
}

int Keys::integer(const char* key, int least, int most, std::optional<int> fallback, size_t layer) const {
    const gguf::Value* value = find(key);
    if (!value && !fallback) throw missing(key);
    int64_t result = fallback.value_or(0);
    if (value) {
        const size_t index = value->isArray() ? layer : 0;
        const bool isFlag = value->elementType() == gguf::ValueType::Bool && least == 0;
        if (!(isFlag || value->holdsIntegers()) || index >= value->size()) refuse(key);
        result = isFlag ? value->boolean(index) : value->integer(index);
    }
    if (result < least || result > most) {
        throw Error("The model's {} is {}; it must be from {} to {}.", fullName(key), result, least, most);
    }
    return static_cast<int>(result);
}

double Keys::number(const char* key, std::optional<double> fallback) const {
    const auto value = find(key) ? metadata_.number(fullName(key)) : std::nullopt;
    if (!value && !fallback) throw missing(key);
    if (value && (!std::isfinite(*value) || *value < 0)) refuse(key);
    return value ? *value : *fallback;
}

std::string Keys::text(const char* key, const char* fallback) const {
    return metadata_.string(fullName(key)).value_or(fallback);
}

const gguf::Value* Keys::find(const char* key) const {
    read_.insert(key);
    return metadata_.find(fullName(key));
}

void Keys::requireReadOrOff(const char* key, double off) const {
    if (read_.contains(key)) return;
    const gguf::Value* value = find(key);
    for (size_t index = 0; value && index < value->size(); ++index) {
        const bool isFlag = value->elementType() == gguf::ValueType::Bool;
        if (!(isFlag || value->holdsNumbers()) ||
            (isFlag ? value->boolean(index) : value->number(index)) != off)
            refuse(key);
    }
}

void Keys::refuse(const char* key) const {
    const gguf::Value* value = metadata_.find(fullName(key));
    if (!value) throw missing(key);
    throw Unsupported("Quantscope cannot run a model whose {} is {}. The file can still be explored.",
                      fullName(key), value->preview(60));
}

Error Keys::missing(const char* key) const {
    return Error("The model's metadata lacks {}. Convert or download it again.", fullName(key));
}

}  // namespace qs::models
