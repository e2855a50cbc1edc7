#include "gguf/metadata.h"

#include "base/error.h"

namespace qs::gguf {
namespace {

template <class T, class Read>
std::optional<T> readScalar(const Metadata& metadata, std::string_view key, Read read) {
    const Value* value = metadata.find(key);
    if (!value) return std::nullopt;
    if (value->isArray()) throw Error("The key {} holds {}, not a single value.", key, value->typeText());
    try {
        return T((value->*read)(0));
    } catch (const Error& error) {
        throw Error("Cannot use the key {}. {}", key, error.what());
    }
}

}  // namespace

const Value* Metadata::find(std::string_view key) const {
    const auto found = positions_.find(std::string(key));
    return found == positions_.end() ? nullptr : &entries_[found->second].second;
}

void Metadata::set(std::string key, Value value) {
    const auto [position, added] = positions_.try_emplace(key, entries_.size());
    if (added) {
        entries_.emplace_back(std::move(key), std::move(value));
    } else {
        entries_[position->second].second = std::move(value);
    }
}

void Metadata::erase(const std::string& key) {
    const auto erased = positions_.extract(key);
    if (!erased) return;
    entries_.erase(entries_.begin() + static_cast<ptrdiff_t>(erased.mapped()));
    for (auto& [other, position] : positions_) position -= position > erased.mapped();
}

std::optional<int64_t> Metadata::integer(std::string_view key) const {
    return readScalar<int64_t>(*this, key, &Value::integer);
}

std::optional<double> Metadata::number(std::string_view key) const {
    return readScalar<double>(*this, key, &Value::number);
}

std::optional<bool> Metadata::boolean(std::string_view key) const {
    return readScalar<bool>(*this, key, &Value::boolean);
}

std::optional<std::string> Metadata::string(std::string_view key) const {
    return readScalar<std::string>(*this, key, &Value::string);
}

std::string Metadata::label(std::string_view key) const {
    const Value* value = find(key);
    const bool isText = value && !value->isArray() && value->elementType() == ValueType::String;
    return isText ? std::string(value->string()) : std::string();
}

}  // namespace qs::gguf
