#include "text/jinja/print.h"

#include <cmath>
#include <utility>

#include "text/jinja/operators.h"
#include "text/jinja/strings.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

std::string numberText(const Value& value) {
    Budget::spendSteps(2);
    if (value.isInteger()) return std::to_string(value.integer());
    if (std::isnan(value.number())) return "nan";
    const std::string digits = fmt::format("{}", value.number());
    return digits.find_first_of(".ei") == notFound ? digits + ".0" : digits;
}

/// `escape` gives a character's escape sequence, or nothing if it stands for itself.
template <class Escape>
void appendQuoted(TextBuilder& out, const Text& text, char quote, Escape&& escape) {
    out.append(std::string_view(&quote, 1));
    size_t copied = 0;
    forEachCharacter(text.view(), [&](const Character& at) {
        const bool syntax = at.code == quote || at.code == '\\';
        if (!syntax && at.code >= ' ' && at.code <= '~') return;
        const std::string sequence = syntax            ? std::string{'\\', static_cast<char>(at.code)}
                                     : at.code == '\n' ? "\\n"
                                     : at.code == '\r' ? "\\r"
                                     : at.code == '\t' ? "\\t"
                                                       : escape(at.code);
        if (sequence.empty()) return;
        Budget::spendSteps(2);
        out.append(text, copied, at.begin);
        out.append(sequence, text.fromUser(at.begin));
        copied = at.end;
    });
    out.append(text, copied, text.size());
    out.append(std::string_view(&quote, 1));
}

std::string pythonEscape(int32_t code) {
    if (isPrintable(code)) return {};
    if (code <= 0xFF) return fmt::format("\\x{:02x}", code);
    return code <= 0xFFFF ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
}

std::string jsonEscape(int32_t code, bool asciiOnly) {
    if (code == '\b') return "\\b";
    if (code == '\f') return "\\f";
    if (code >= ' ' && !asciiOnly) return {};
    if (code <= 0xFFFF) return fmt::format("\\u{:04x}", code);
    return fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((code - 0x10000) >> 10), 0xDC00 + (code & 0x3FF));
}

void appendRepresentation(TextBuilder& out, const Value& value) {
    const List* list = value.ifList();
    std::string_view separator;
    if (const Text* text = value.ifText()) {
        const bool doubled = text->view().find('\'') != notFound && text->view().find('"') == notFound;
        if (text->isMarkup()) out.append("Markup(");
        appendQuoted(out, *text, doubled ? '"' : '\'', pythonEscape);
        if (text->isMarkup()) out.append(")");
    } else if (value.isBool()) {
        out.append(value.truthy() ? "True" : "False");
    } else if (value.isNumber()) {
        out.append(numberText(value));
    } else if (value.isNone() || value.isUndefined()) {
        out.append(value.isNone() ? "None" : "Undefined");
    } else if (list && (list->kind() == List::Kind::List || list->kind() == List::Kind::Tuple)) {
        const bool tuple = list->kind() == List::Kind::Tuple;
        out.append(tuple ? "(" : "[");
        for (const Value& item : *list) {
            out.append(std::exchange(separator, ", "));
            appendRepresentation(out, item);
        }
        out.append(!tuple ? "]" : list->size() == 1 ? ",)" : ")");
    } else if (const Dict* dict = value.ifDict()) {
        out.append("{");
        for (const auto& [key, item] : dict->entries()) {
            out.append(std::exchange(separator, ", "));
            appendRepresentation(out, key);
            out.append(": ");
            appendRepresentation(out, item);
        }
        out.append("}");
    } else {
        throw Error("Printing a value of type {} is not supported.", value.typeName());
    }
}

class JsonWriter {
public:
    explicit JsonWriter(const JsonStyle& style) : style_(style) {}

    void write(const Value& value, int level) {
        const List* list = value.ifList();
        if (const Text* text = value.ifText()) {
            appendQuoted(out_, *text, '"', [&](int32_t code) { return jsonEscape(code, style_.asciiOnly); });
        } else if (list && (list->kind() == List::Kind::List || list->kind() == List::Kind::Tuple)) {
            writeItems("[", *list, "]", level, [&](const Value& item) { write(item, level + 1); });
        } else if (const Dict* dict = value.ifDict()) {
            const ListPointer keys = value.items();
            writeItems("{", style_.sortKeys ? *sorted(*keys, *keys) : *keys, "}", level,
                       [&](const Value& key) {
                           write(key.ifText() ? key : Text(scalarText(key)), level);
                           out_.append(style_.keySeparator);
                           const Value* item = dict->find(key);
                           if (!item) throw Error("NaN cannot be a key.");
                           write(*item, level + 1);
                       });
        } else {
            out_.append(scalarText(value));
        }
    }

    Text finish() { return out_.finish(); }

private:
    static std::string scalarText(const Value& value) {
        if (value.isNone()) return "null";
        if (value.isBool()) return value.truthy() ? "true" : "false";
        if (!value.isNumber()) throw Error("Object of type {} is not JSON serializable.", value.typeName());
        if (std::isnan(value.number())) return "NaN";
        if (std::isinf(value.number())) return value.number() < 0 ? "-Infinity" : "Infinity";
        return numberText(value);
    }

    template <class WriteItem>
    void writeItems(const char* open, const List& items, const char* close, int level,
                    WriteItem&& writeItem) {
        out_.append(open);
        for (size_t index = 0; index < items.size(); ++index) {
            if (index > 0) out_.append(style_.itemSeparator);
            startLine(level + 1);
            writeItem(items[index]);
        }
        if (!items.empty()) startLine(level);
        out_.append(close);
    }

    void startLine(int level) {
        if (!style_.indent) return;
        out_.append("\n");
        out_.repeat(*style_.indent, level);
    }

    const JsonStyle& style_;
    TextBuilder out_;
};

}  // namespace

Text toText(const Value& value) {
    if (const Text* text = value.ifText()) return *text;
    return value.isUndefined() ? Text() : represent(value);
}

Text represent(const Value& value) {
    TextBuilder out;
    appendRepresentation(out, value);
    return out.finish();
}

Text toJson(const Value& value, const JsonStyle& style) {
    JsonWriter writer(style);
    writer.write(value, 0);
    return writer.finish();
}

}  // namespace qs::text::jinja
