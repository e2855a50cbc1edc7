#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "gguf/metadata.h"

namespace qs::gguf {
namespace {

static_assert(std::endian::native == std::endian::little, "Numbers are stored in the host's byte order.");

struct TypeFacts {
    std::string_view name;
    size_t bytes;
};
// clang-format off
constexpr std::array<TypeFacts, 13> typeFacts = {{
    {"u8", 1}, {"i8", 1}, {"u16", 2}, {"i16", 2}, {"u32", 4}, {"i32", 4}, {"f32", 4}, {"bool", 1},
    {"string", 0}, {"array", 0}, {"u64", 8}, {"i64", 8}, {"f64", 8},
}};
// clang-format on

template <class T>
T load(const Value::Storage& storage, size_t index) {
    T element;
    std::memcpy(&element, storage.bytes.data() + index * sizeof(T), sizeof(T));
    return element;
}

template <class T>
Value store(ValueType type, bool isArray, const std::vector<T>& elements) {
    Value::Storage storage{type, isArray};
    for (const T& element : elements) {
        if constexpr (std::is_same_v<T, Value>) {
            if (!element.isArray()) throw Error("An array of arrays cannot hold a single value.");
            storage.children.push_back(element);
        } else if constexpr (std::is_same_v<T, std::string>) {
            storage.bytes += element;
            storage.ends.push_back(storage.bytes.size());
        } else {
            storage.bytes.append(reinterpret_cast<const char*>(&element), sizeof(T));
        }
    }
    return Value(std::move(storage));
}

template <class T>
constexpr ValueType typeOf() {
    using enum ValueType;
    if (std::is_same_v<T, bool>) return Bool;
    if (std::is_same_v<T, std::string>) return String;
    if (std::is_same_v<T, Value>) return Array;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? F32 : F64;
    const size_t width = std::countr_zero(sizeof(T));
    return (std::is_signed_v<T> ? std::array{I8, I16, I32, I64} : std::array{U8, U16, U32, U64}).at(width);
}

}  // namespace

std::string_view typeName(ValueType type) {
    return typeFacts.at(static_cast<size_t>(type)).name;
}

size_t typeBytes(ValueType type) {
    return typeFacts.at(static_cast<size_t>(type)).bytes;
}

Value::Value(Storage storage) : storage_(std::make_shared<const Storage>(std::move(storage))) {}

template <class T>
Value Value::scalar(const T& value) {
    return store(typeOf<T>(), false, std::vector<T>{value});
}

template <class T>
Value Value::array(const std::vector<T>& elements) {
    return store(typeOf<T>(), true, elements);
}

#define QS_VALUE_TYPE(T)                    \
    template Value Value::scalar(const T&); \
    template Value Value::array(const std::vector<T>&)
QS_VALUE_TYPE(uint8_t);
QS_VALUE_TYPE(int8_t);
QS_VALUE_TYPE(uint16_t);
QS_VALUE_TYPE(int16_t);
QS_VALUE_TYPE(uint32_t);
QS_VALUE_TYPE(int32_t);
QS_VALUE_TYPE(uint64_t);
QS_VALUE_TYPE(int64_t);
QS_VALUE_TYPE(float);
QS_VALUE_TYPE(double);
QS_VALUE_TYPE(bool);
QS_VALUE_TYPE(std::string);
template Value Value::array(const std::vector<Value>&);

bool Value::operator==(const Value& other) const {
    const Storage& a = storage();
    const Storage& b = other.storage();
    return a.type == b.type && a.isArray == b.isArray && a.bytes == b.bytes && a.ends == b.ends &&
           a.children == b.children;
}

size_t Value::size() const {
    if (elementType() == ValueType::String) return storage_->ends.size();
    if (elementType() == ValueType::Array) return storage_->children.size();
    return storage_->bytes.size() / typeBytes(elementType());
}

bool Value::holdsIntegers() const {
    return holdsNumbers() && elementType() != ValueType::F32 && elementType() != ValueType::F64;
}

bool Value::holdsNumbers() const {
    return typeBytes(elementType()) != 0 && elementType() != ValueType::Bool;
}

void Value::require(bool rightKind, std::string_view wanted, size_t index) const {
    if (!rightKind) throw Error("A metadata value has the type {} where {} is needed.", typeText(), wanted);
    if (index >= size()) throw Error("A metadata value of type {} has no element {}.", typeText(), index);
}

int64_t Value::integer(size_t index) const {
    require(holdsIntegers(), "integer", index);
    switch (elementType()) {
        case ValueType::U8:
            return load<uint8_t>(*storage_, index);
        case ValueType::I8:
            return load<int8_t>(*storage_, index);
        case ValueType::U16:
            return load<uint16_t>(*storage_, index);
        case ValueType::I16:
            return load<int16_t>(*storage_, index);
        case ValueType::U32:
            return load<uint32_t>(*storage_, index);
        case ValueType::I32:
            return load<int32_t>(*storage_, index);
        default:
            const auto wide = load<int64_t>(*storage_, index);
            if (wide < 0 && elementType() == ValueType::U64) {
                throw Error("The metadata value {} is too large.", unsigned64(index));
            }
            return wide;
    }
}

uint64_t Value::unsigned64(size_t index) const {
    require(elementType() == ValueType::U64, "u64", index);
    return load<uint64_t>(*storage_, index);
}

double Value::number(size_t index) const {
    require(holdsNumbers(), "number", index);
    if (elementType() == ValueType::F32) return load<float>(*storage_, index);
    if (elementType() == ValueType::F64) return load<double>(*storage_, index);
    if (elementType() == ValueType::U64) return static_cast<double>(unsigned64(index));
    return static_cast<double>(integer(index));
}

bool Value::boolean(size_t index) const {
    require(elementType() == ValueType::Bool, "bool", index);
    return storage_->bytes[index] != 0;
}

std::string_view Value::string(size_t index) const {
    require(elementType() == ValueType::String, "string", index);
    const size_t begin = index == 0 ? 0 : storage_->ends[index - 1];
    return {storage_->bytes.data() + begin, storage_->ends[index] - begin};
}

const Value& Value::nested(size_t index) const {
    require(elementType() == ValueType::Array, "array", index);
    return storage_->children[index];
}

}  // namespace qs::gguf
