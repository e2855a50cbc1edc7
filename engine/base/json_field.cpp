#include "base/json_field.h"

#include <limits>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/mapped_file.h"

namespace qs {

struct Field::Document {
    std::string source;
    nlohmann::json root;
};

Field::Field(std::shared_ptr<const Document> document, const nlohmann::json* value, std::string place)
    : document_(std::move(document)), value_(value), place_(std::move(place)) {}

Field Field::parse(std::string_view text, const std::string& source) {
    return of(parseJson<nlohmann::json>(text, source), source);
}

Field Field::of(nlohmann::json value, const std::string& source, const std::string& place) {
    const auto document = std::make_shared<Document>(Document{source, std::move(value)});
    if (!document->root.is_object()) throw Error("{} does not hold a JSON object.", source);
    return {document, &document->root, place};
}

Field Field::load(const std::filesystem::path& path) {
    return parse(readFile(path), path.filename().string());
}

Field Field::loadIfPresent(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored) ? load(path) : parse("{}", path.filename().string());
}

bool Field::present() const {
    return value_ && !value_->is_null();
}

bool Field::isString() const {
    return value_ && value_->is_string();
}

bool Field::isArray() const {
    return value_ && value_->is_array();
}

bool Field::isObject() const {
    return value_ && value_->is_object();
}

Field Field::operator[](const std::string& key) const {
    if (!present()) return child(nullptr, key);
    if (!isObject()) reject(message("an object"));
    const auto found = value_->find(key);
    return child(found == value_->end() ? nullptr : &*found, key);
}

std::vector<Field> Field::items() const {
    std::vector<Field> result;
    if (!present()) return result;
    if (!isArray()) reject(message("a list"));
    result.reserve(value_->size());
    for (const auto& item : *value_) result.push_back(child(&item, std::to_string(result.size())));
    return result;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
    std::vector<std::pair<std::string, Field>> result;
    if (!present()) return result;
    if (!isObject()) reject(message("an object"));
    result.reserve(value_->size());
    for (auto member = value_->begin(); member != value_->end(); ++member) {
        result.emplace_back(member.key(), child(&*member, member.key()));
    }
    return result;
}

const std::string& Field::string() const {
    if (!isString()) reject(message("text"));
    return value_->get_ref<const std::string&>();
}

uint64_t Field::integer(uint64_t lowest, uint64_t highest) const {
    if (value_ && value_->is_number_unsigned()) {
        const auto value = value_->get<uint64_t>();
        if (value >= lowest && value <= highest) return value;
    }
    reject(message("a whole number from {} to {}", lowest, highest));
}

double Field::number() const {
    // GGUF stores these as 32-bit floats.
    if (!value_ || !value_->is_number() ||
        std::abs(value_->get<double>()) > std::numeric_limits<float>::max()) {
        reject(message("a number"));
    }
    return value_->get<double>();
}

double Field::positive() const {
    if (static_cast<float>(number()) <= 0) reject(message("a number above zero"));
    return number();
}

bool Field::flag(bool fallback) const {
    if (!present()) return fallback;
    if (!value_->is_boolean()) reject(message("true or false"));
    return value_->get<bool>();
}

void Field::refuse() const {
    throw Error("{} sets {} to {}, which Quantscope cannot use.", document_->source, place_, preview());
}

Field Field::child(const nlohmann::json* value, const std::string& key) const {
    return {document_, value, place_.empty() ? key : place_ + "." + key};
}

void Field::reject(const std::string& expected) const {
    if (!present()) throw Error("{} lacks {}.", document_->source, place_);
    throw Error("In {}, {} should be {}, but is {}.", document_->source, place_, expected, preview());
}

std::string Field::preview() const {
    constexpr size_t longest = 400;
    const std::string text = value_ ? value_->dump(-1, ' ', true) : "null";
    return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

}  // namespace qs
