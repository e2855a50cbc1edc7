#include "models/keys.h"

#include <cmath>

namespace qs::models {

int Keys::count(const char* key, int most, std::optional<int> fallback, size_t layer) const {
    const gguf::Value* value = metadata_.find(fullName(key));
    if (!value && !fallback) throw missing(key);
    if (value && (!value->holdsIntegers() || (value->isArray() && layer >= value->size()))) refuse(key);
    const int64_t result = value ? value->integer(value->isArray() ? layer : 0) : *fallback;
    if (result < 1 || result > most) {
        throw Error("The model's {} is {}; it must be from 1 to {}.", fullName(key), result, most);
    }
    return static_cast<int>(result);
}

double Keys::number(const char* key, std::optional<double> fallback) const {
    const auto value = metadata_.number(fullName(key));
    if (!value && !fallback) throw missing(key);
    if (value && (!std::isfinite(*value) || *value < 0)) refuse(key);
    return value ? *value : *fallback;
}

std::string Keys::text(const char* key, const char* fallback) const {
    return metadata_.string(fullName(key)).value_or(fallback);
}

void Keys::requireOff(const char* key, double off) const {
    const gguf::Value* value = metadata_.find(fullName(key));
    if (!value) return;
    if (value->isArray()) refuse(key);
    const bool flag = value->elementType() == gguf::ValueType::Bool;
    if ((flag ? value->boolean() : number(key)) != off) refuse(key);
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
