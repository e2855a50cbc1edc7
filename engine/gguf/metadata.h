#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace qs::gguf {

enum class ValueType : uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, Array, U64, I64, F64 };

/// "u32", "string" and so on.
std::string_view typeName(ValueType type);
/// The bytes of one element; 0 for strings and arrays.
size_t typeBytes(ValueType type);

/// One metadata value. A scalar reads like an array of one element. Cheap to copy.
class Value {
public:
    /// The elements in flat form, so that a vocabulary is two allocations and not one per token.
    struct Storage {
        ValueType type = ValueType::U8;
        bool isArray = false;
        std::string bytes = {};            ///< Little-endian numbers, or all strings end to end.
        std::vector<uint32_t> ends = {};   ///< Where each string ends in `bytes`.
        std::vector<Value> children = {};  ///< The elements of an array of arrays.
    };

    explicit Value(Storage storage);
    /// T is a fixed-width integer, float, double, bool or std::string; array() also takes arrays.
    template <class T>
    static Value scalar(const T& value);
    template <class T>
    static Value array(const std::vector<T>& elements);

    const Storage& storage() const { return *storage_; }
    bool isArray() const { return storage_->isArray; }
    /// The scalar's type, or that of an array's elements.
    ValueType elementType() const { return storage_->type; }
    size_t size() const;
    bool holdsIntegers() const;
    bool holdsNumbers() const;

    /// These throw if the elements are of another kind; number() also reads integers.
    int64_t integer(size_t index = 0) const;
    /// For u64 elements, whose upper half integer() refuses.
    uint64_t unsigned64(size_t index = 0) const;
    double number(size_t index = 0) const;
    bool boolean(size_t index = 0) const;
    std::string_view string(size_t index = 0) const;
    const Value& nested(size_t index) const;

    /// For people: "u32" or "string[49152]"; one element as text; the whole on one line, cut to `limit`
    /// bytes. Bytes that are not text are shown as \xNN.
    std::string typeText() const;
    std::string elementText(size_t index) const;
    std::string preview(size_t limit) const;

    /// The same type and the same bytes.
    bool operator==(const Value& other) const;

private:
    void require(bool rightKind, std::string_view wanted, size_t index) const;

    std::shared_ptr<const Storage> storage_;
};

/// Key-value pairs in file order.
class Metadata {
public:
    const std::vector<std::pair<std::string, Value>>& entries() const { return entries_; }
    const Value* find(std::string_view key) const;
    /// Adds or replaces.
    void set(std::string key, Value value);
    void erase(const std::string& key);

    /// Empty if the key is absent; an Error names a key that holds something else.
    std::optional<int64_t> integer(std::string_view key) const;
    std::optional<double> number(std::string_view key) const;
    std::optional<bool> boolean(std::string_view key) const;
    std::optional<std::string> string(std::string_view key) const;
    /// Never throws: empty unless the key holds one string. For labels, which an odd file must not block.
    std::string label(std::string_view key) const;

private:
    std::vector<std::pair<std::string, Value>> entries_;
    std::unordered_map<std::string, size_t> positions_;
};

}  // namespace qs::gguf
