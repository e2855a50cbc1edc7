#include <fmt/core.h>

#include <algorithm>

#include "base/utf8.h"
#include "gguf/metadata.h"

namespace qs::gguf {
namespace {

constexpr std::string_view ellipsis = "…";
constexpr size_t nestedPreviewBytes = 200;

/// Stops soon after `limit` bytes.
std::string escaped(std::string_view text, bool oneLine, size_t limit) {
    std::string shown;
    while (!text.empty() && shown.size() <= limit) {
        const auto byte = static_cast<uint8_t>(text[0]);
        const Character character = firstCharacter(text);
        const size_t length = character.valid ? character.length : 0;
        const size_t spacing = std::string_view("\n\r\t").find(text[0]);
        if (spacing != std::string_view::npos) {
            shown += oneLine ? std::string{'\\', "nrt"[spacing]} : std::string{text[0]};
        } else if (length == 0 || byte < 0x20 || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else {
            shown += text.substr(0, length);
        }
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return shown;
}

/// Stops soon after `line` passes `limit` bytes.
void appendPreview(std::string& line, const Value& value, size_t limit) {
    const std::string_view quote = value.isArray() ? "\"" : "";
    if (value.isArray()) line += '[';
    for (size_t index = 0; index < value.size() && line.size() <= limit; ++index) {
        if (index > 0) line += ", ";
        if (value.elementType() == ValueType::Array) {
            appendPreview(line, value.nested(index), limit);
        } else if (value.elementType() == ValueType::String) {
            line.append(quote).append(escaped(value.string(index), true, limit)).append(quote);
        } else {
            line += value.elementText(index);
        }
    }
    if (value.isArray()) line += ']';
}

}  // namespace

std::string Value::typeText() const {
    const std::string_view name = typeName(elementType());
    return isArray() ? fmt::format("{}[{}]", name, size()) : std::string(name);
}

std::string Value::elementText(size_t index) const {
    switch (elementType()) {
        case ValueType::String:
            return escaped(string(index), false, std::string::npos);
        case ValueType::Array:
            return nested(index).preview(nestedPreviewBytes);
        case ValueType::Bool:
            return boolean(index) ? "true" : "false";
        case ValueType::F32:
            return fmt::format("{}", static_cast<float>(number(index)));
        case ValueType::F64:
            return fmt::format("{}", number(index));
        case ValueType::U64:
            return std::to_string(unsigned64(index));
        default:
            return std::to_string(integer(index));
    }
}

std::string Value::preview(size_t limit) const {
    std::string line;
    appendPreview(line, *this, limit);
    if (line.size() <= limit) return line;
    if (limit < ellipsis.size()) return {};
    size_t kept = limit - ellipsis.size();
    while (kept > 0 && continuesCharacter(line[kept])) --kept;
    return line.erase(kept).append(ellipsis);
}

}  // namespace qs::gguf
