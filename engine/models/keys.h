#pragma once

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

    std::string fullName(const char* key) const { return prefix_ + key; }

    /// From 1 to `most`. An array gives a value per layer.
    int count(const char* key, int most, std::optional<int> fallback = {}, size_t layer = 0) const;
    /// Finite and not negative.
    double number(const char* key, std::optional<double> fallback = {}) const;
    std::string text(const char* key, const char* fallback) const;

    /// Throws unless the key is absent or has the value that means "off".
    void requireOff(const char* key, double off) const;
    [[noreturn]] void refuse(const char* key) const;

private:
    Error missing(const char* key) const;

    const gguf::Metadata& metadata_;
    std::string prefix_;
};

}  // namespace qs::models
