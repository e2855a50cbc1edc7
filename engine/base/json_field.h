#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qs {

/// A value in a JSON document. It knows its place, so every error names the file and the key.
/// Objects are trees, not lists as in Json, because a vocabulary is one object with 100,000 keys or more.
class Field {
public:
    static Field parse(std::string_view text, const std::string& source);
    /// Of a value that was read from `place` in a document.
    static Field of(nlohmann::json value, const std::string& source, const std::string& place = {});
    static Field load(const std::filesystem::path& path);
    /// An empty object if there is no such file.
    static Field loadIfPresent(const std::filesystem::path& path);

    /// False for a missing key and for null.
    bool present() const;
    bool isString() const;
    bool isArray() const;
    bool isObject() const;

    /// Everything inside an absent field is absent.
    Field operator[](const std::string& key) const;
    std::vector<Field> items() const;
    std::vector<std::pair<std::string, Field>> members() const;
    /// The items of a list, or the one value that stands in its place.
    std::vector<Field> listed() const { return present() && !isArray() ? std::vector{*this} : items(); }
    /// This field if it is present, else `other`.
    Field orElse(const Field& other) const { return present() ? *this : other; }

    /// These throw if the field is absent or holds something else.
    const std::string& string() const;
    uint64_t integer(uint64_t lowest, uint64_t highest) const;
    double number() const;
    double positive() const;

    /// These give `fallback` for an absent field.
    bool flag(bool fallback = false) const;
    double positive(double fallback) const { return present() ? positive() : fallback; }

    /// Of a field that is present.
    const nlohmann::json& json() const { return *value_; }

    /// Throws an Error that names this value as one that we cannot use.
    [[noreturn]] void refuse() const;

private:
    struct Document;

    Field(std::shared_ptr<const Document> document, const nlohmann::json* value, std::string place);
    Field child(const nlohmann::json* value, const std::string& key) const;
    [[noreturn]] void reject(const std::string& expected) const;
    std::string preview() const;

    std::shared_ptr<const Document> document_;
    const nlohmann::json* value_;
    std::string place_;
};

}  // namespace qs
