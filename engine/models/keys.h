#pragma once

#include <set>

#include "base/error.h"
#include "gguf/metadata.h"

namespace qs::models {

/// A model that may well be sound, but needs something that we lack.
class Unsupported : public Error {
public:
    using Error::Error;
};

/// Range-checked access to one architecture's metadata. Without a fallback, a key must be present.
class Keys {
public:
    Keys(const gguf::Metadata& metadata, const std::string& architecture)
        : metadata_(metadata), prefix_(architecture + ".") {}

    std::string fullName(const std::string& key) const { return prefix_ + key; }
    bool has(const char* key) const { return find(key) != nullptr; }
    bool isList(const char* key) const { return has(key) && find(key)->isArray(); }

    /// From 1 to `most`. An array gives a value per layer.
    int count(const char* key, int most, std::optional<int> fallback = {}, size_t layer = 0) const;
    /// Likewise, but 0 is allowed and is what an absent key gives. A flag counts as 0 or 1.
    int countOrNone(const char* key, int most, size_t layer = 0) const;
    /// At least `count` whole numbers.
    std::vector<uint64_t> list(const char* key, size_t count) const;
    bool flag(const char* key, bool fallback) const;
    /// Finite and not negative.
    double number(const char* key, std::optional<double> fallback = {}) const;
    std::string text(const char* key, const char* fallback) const;

    /// Throws if the key was never read, is present, and has another value than the one that means "off".
    void requireReadOrOff(const char* key, double off) const;
    [[noreturn]] void refuse(const char* key) const;

private:
    const gguf::Value* find(const char* key) const;
    int integer(const char* key, int least, int most, std::optional<int> fallback, size_t layer) const;
    Error missing(const char* key) const;

    const gguf::Metadata& metadata_;
    std::string prefix_;
    mutable std::set<std::string> read_;
};

}  // namespace qs::models
