#include "gguf/metadata_json.h"

#include <nlohmann/json.hpp>

namespace qs::gguf {
namespace {

Json valueJson(const Value& value);

Json elementJson(const Value& value, size_t index) {
    if (value.elementType() == ValueType::String) return value.string(index);
    if (value.elementType() == ValueType::Array) return valueJson(value.nested(index));
    if (value.elementType() == ValueType::Bool) return value.boolean(index);
    if (value.elementType() == ValueType::U64) return value.unsigned64(index);
    if (value.holdsIntegers()) return value.integer(index);
    return value.number(index);
}

Json valueJson(const Value& value) {
    if (!value.isArray()) return elementJson(value, 0);
    Json::array_t elements;
    elements.reserve(value.size());
    for (size_t index = 0; index < value.size(); ++index) elements.push_back(elementJson(value, index));
    return elements;
}

void streamValue(const Value& value, const std::function<void(std::string_view)>& write) {
    if (!value.isArray()) return write(dumpJson(elementJson(value, 0)));
    write("[");
    for (size_t index = 0; index < value.size(); ++index) {
        if (index > 0) write(", ");
        if (value.elementType() == ValueType::Array) {
            streamValue(value.nested(index), write);
        } else {
            write(dumpJson(elementJson(value, index)));
        }
    }
    write("]");
}

}  // namespace

Json metadataJson(const Metadata& metadata) {
    // Keys are unique already, so they are appended without the search that makes insertion quadratic.
    Json::object_t pairs;
    pairs.reserve(metadata.entries().size());
    for (const auto& [key, value] : metadata.entries()) pairs.emplace_back(key, valueJson(value));
    return pairs;
}

void streamMetadataJson(const Metadata& metadata, const std::function<void(std::string_view)>& write) {
    write("{");
    const char* separator = "";
    for (const auto& [key, value] : metadata.entries()) {
        write(std::exchange(separator, ",") + ("\n  " + dumpJson(key)) + ": ");
        streamValue(value, write);
    }
    write("\n}\n");
}

}  // namespace qs::gguf
