#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qs::gguf {

enum class ValueType : uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, Array, U64, I64, F64 };

/// "u32", "string" and so on.
std::string_view typeName(ValueType type);

/// One metadata value. A scalar reads like an array of one element. Cheap to copy.
class Value {
public:
    /// T is a fixed-width integer, float, double, bool or std::string.
    template <class T>
    static Value scalar(const T& value);
    template <class T>
    static Value array(const std::vector<T>& elements);

    bool isArray() const;
    /// The scalar's type, or that of an array's elements.
    ValueType elementType() const;
    size_t size() const;
    bool holdsIntegers() const;
    bool holdsNumbers() const;

    /// These throw if the elements are of another kind; number() also reads integers.
    int64_t integer(size_t index = 0) const;
    double number(size_t index = 0) const;
    bool boolean(size_t index = 0) const;
    std::string_view string(size_t index = 0) const;
    const Value& nested(size_t index) const;

    /// For people: "u32" or "string[49152]"; one element as text; the whole on one line, cut to `limit`
    /// bytes.
    std::string typeText() const;
    std::string elementText(size_t index) const;
    std::string preview(size_t limit) const;
};

/// Key-value pairs in file order.
class Metadata {
public:
    const std::vector<std::pair<std::string, Value>>& entries() const;
    const Value* find(std::string_view key) const;
    /// Adds or replaces.
    void set(std::string key, Value value);

    /// Empty if the key is absent; an Error names a key that holds something else.
    std::optional<int64_t> integer(std::string_view key) const;
    std::optional<double> number(std::string_view key) const;
    std::optional<bool> boolean(std::string_view key) const;
    std::optional<std::string> string(std::string_view key) const;
};

}  // namespace qs::gguf
