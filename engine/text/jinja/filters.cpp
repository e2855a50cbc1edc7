#include <charconv>
#include <cmath>

#include "text/jinja/access.h"
#include "text/jinja/builtins.h"
#include "text/jinja/format.h"
#include "text/jinja/operators.h"
#include "text/jinja/print.h"
#include "text/jinja/strings.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

template <Case wanted>
Value cased(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    return changeCase(toText(value), wanted);
}

Value string(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    return toText(value);
}

Value safe(const Value& value, const Arguments& arguments) {
    return string(value, arguments).text().asMarkup();
}

Value escape(const Value& value, const Arguments& arguments) {
    return escapeHtml(string(value, arguments).text());
}

Value trim(const Value& value, const Arguments& arguments) {
    return strip(toText(value), Side::Both, arguments.bind("chars")[0]);
}

Value center(const Value& value, const Arguments& arguments) {
    return pad(toText(value), Side::Both, arguments.bind("width")[0].integerOr(80), Text(" "));
}

Value replaced(const Value& value, const Arguments& arguments) {
    const auto [old, replacement, limit] = arguments.bind<2>("old", "new", "count");
    return replace(toText(value), toText(*old), toText(*replacement), limit.integerOr(-1)).asMarkup(false);
}

/// An indent is given as a string or as a number of spaces.
Text indentation(const Value& width) {
    return width.ifText() ? width.text() : pad(Text(), Side::Left, width.integer(), Text(" "));
}

Value indent(const Value& value, const Arguments& arguments) {
    const auto [width, first, blank] = arguments.bind("width", "first", "blank");
    const Text margin = indentation(width.valueOr(4));
    const Text text = value.text() + Text("\n");
    const ListPointer lines = splitLines(text, false);
    TextBuilder out;
    for (size_t index = 0; index < lines->size(); ++index) {
        const Text& line = (*lines)[index].text();
        // A line break becomes \n, and keeps the mark of the byte before the line.
        if (index > 0) out.append("\n", text.fromUser(line.view().data() - text.view().data() - 1));
        if (index == 0 ? first.flag() : blank.flag() || !line.empty()) out.append(margin);
        out.append(line);
    }
    return out.finish().asMarkup(value.text().isMarkup());
}

Value truncated(const Value& value, const Arguments& arguments) {
    const auto [length, killWords, end, leeway] = arguments.bind("length", "killwords", "end", "leeway");
    const Text ending = end.textOr("...");
    const int64_t most = length.integerOr(255);
    const auto endLength = static_cast<int64_t>(countCharacters(ending.view()));
    if (most < endLength) throw Error("'truncate' needs a length of at least {}.", endLength);
    if (static_cast<int64_t>(value.length()) - most <= leeway.integerOr(5)) return value;
    const Text kept = value.text().slice(0, characterOffset(value.text().view(), most - endLength));
    return operate(Operator::Add, killWords.flag() ? kept : kept.slice(0, findLast(kept.view(), " ")),
                   ending);
}

Value wordCount(const Value& value, const Arguments& arguments) {
    size_t count = 0;
    bool inWord = false;
    forEachCharacter(string(value, arguments).text().view(), [&](const Character& character) {
        const bool wordy = isAlphanumeric(character.code) || character.code == '_';
        if (wordy && !inWord) ++count;
        inWord = wordy;
    });
    return count;
}

Value formatted(const Value& pattern, const Arguments& arguments) {
    if (arguments.named().empty()) {
        const auto values = List::make(List::Kind::Tuple);
        for (const Value& value : arguments.positional()) values->add(value);
        return formatPercent(toText(pattern), values);
    }
    if (!arguments.positional().empty()) arguments.throwUnexpected(arguments.named()[0].first);
    const auto values = std::make_shared<Dict>();
    for (const auto& [name, value] : arguments.named()) values->set(name, value);
    return formatPercent(toText(pattern), values);
}

/// transformers' version, which is json.dumps() and escapes no HTML.
Value json(const Value& value, const Arguments& arguments) {
    const auto [asciiOnly, width, separators, sortKeys] =
        arguments.bind("ensure_ascii", "indent", "separators", "sort_keys");
    JsonStyle style{asciiOnly.flag(), sortKeys.flag(), {}, Text(width.given() ? "," : ", "), Text(": ")};
    if (width.given()) style.indent = indentation(*width);
    if (separators.given()) {
        const ListPointer pair = separators->items();
        if (pair->size() != 2) throw Error("'tojson' needs exactly two separators.");
        style.itemSeparator = (*pair)[0].text();
        style.keySeparator = (*pair)[1].text();
    }
    return toJson(value, style);
}

Value orDefault(const Value& value, const Arguments& arguments) {
    const auto [fallback, whenFalse] = arguments.bind("default_value", "boolean");
    return value.isUndefined() || (whenFalse.flag() && !value.truthy()) ? fallback.valueOr(Text()) : value;
}

Value attribute(const Value& value, const Arguments& arguments) {
    const Text& name = arguments.bind<1>("name")[0]->text();
    return findAttribute(value, name).value_or(Undefined{name, value.typeName()});
}

/// A number as from_chars wants it: without the white space, plus sign and underscores that Python allows.
std::string bareNumber(const Text& text) {
    const Text trimmed = strip(text, Side::Both);
    std::string_view view = trimmed.view();
    if (view.starts_with('+') && !view.starts_with("+-")) view.remove_prefix(1);
    std::string digits;
    forEachCharacter(view, [&](const Character& at) {
        if (at.code > '9' && isDigit(at.code))
            throw Error("Reading digits other than 0 to 9 is not supported.");
        const bool groups = at.code == '_' && at.begin > 0 && at.end < view.size() &&
                            isDigit(characterBefore(view, at.begin).code) &&
                            isDigit(characterAt(view, at.end).code);
        if (!groups) digits += view.substr(at.begin, at.end - at.begin);
    });
    return digits;
}

template <class Number, class... Base>
std::optional<Number> parseWhole(const std::string& digits, Base... base) {
    Number number{};
    const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
    if (status == std::errc::invalid_argument || end != digits.data() + digits.size()) return std::nullopt;
    if (status != std::errc()) throw Error("The number {} is out of range.", digits.substr(0, maxNameBytes));
    return number;
}

std::optional<double> asFloat(const Value& value) {
    value.requireDefined();
    if (value.isNumber()) return value.number();
    return value.ifText() ? parseWhole<double>(bareNumber(value.text())) : std::nullopt;
}

Value toFloat(const Value& value, const Arguments& arguments) {
    const Parameter fallback = arguments.bind("default")[0];
    const std::optional<double> number = asFloat(value);
    return number ? *number : fallback.valueOr(0.0);
}

Value toInteger(const Value& value, const Arguments& arguments) {
    const auto [fallback, base] = arguments.bind("default", "base");
    if (value.isInteger()) return value.integer();
    if (const Text* text = value.ifText()) {
        const int64_t radix = base.integerOr(10);
        if (radix < 2 || radix > 36) throw Error("'int' supports the bases 2 to 36.");
        std::string digits = bareNumber(*text);
        const size_t start = digits.starts_with('-') ? 1 : 0;
        const std::string_view letters = radix == 16 ? "xX" : radix == 8 ? "oO" : radix == 2 ? "bB" : "";
        if (digits[start] == '0' && letters.find(digits[start + 1]) != notFound) digits.erase(start, 2);
        if (const auto whole = parseWhole<int64_t>(digits, static_cast<int>(radix))) return *whole;
    }
    const std::optional<double> number = asFloat(value);
    return number && std::isfinite(*number) ? truncate(*number) : fallback.valueOr(0);
}

Value absolute(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    if (!value.isInteger()) return std::abs(value.number());
    return value.integer() < 0 ? negate(value) : value.integer();
}

Value rounded(const Value& value, const Arguments& arguments) {
    const auto [precision, method] = arguments.bind("precision", "method");
    const int64_t places = precision.integerOr(0);
    if (places < 0 || places > 20) throw Error("'round' supports 0 to 20 decimal places.");
    const Text way = method.textOr("common");
    if (way.view() == "common") {
        if (value.isInteger()) return value.integer();
        // Through decimal text, which rounds the exact value as Python does.
        const std::string digits = fmt::format("{:.{}f}", value.number(), places);
        Budget::spendSteps(16 + digits.size());
        return parseWhole<double>(digits).value_or(value.number());
    }
    if (way.view() != "ceil" && way.view() != "floor")
        throw Error("'round' knows only common, ceil and floor.");
    const double scale = std::pow(10.0, places);
    const double scaled = value.number() * scale;
    return static_cast<double>(truncate(way.view() == "ceil" ? std::ceil(scaled) : std::floor(scaled))) /
           scale;
}

constexpr Builtin<Value> scalarFilters[] = {
    {"abs", absolute},
    {"attr", attribute},
    {"capitalize", cased<Case::Capitalized>},
    {"center", center},
    {"d", orDefault},
    {"default", orDefault},
    {"e", escape},
    {"escape", escape},
    {"float", toFloat},
    {"format", formatted},
    {"indent", indent},
    {"int", toInteger},
    {"lower", cased<Case::Lower>},
    {"replace", replaced},
    {"round", rounded},
    {"safe", safe},
    {"string", string},
    {"title", cased<Case::TitleWords>},
    {"tojson", json},
    {"trim", trim},
    {"truncate", truncated},
    {"upper", cased<Case::Upper>},
    {"wordcount", wordCount},
};

}  // namespace

Value applyFilter(const Value& subject, const Arguments& arguments) {
    const Builtin<Value>* filter = findBuiltin(scalarFilters, arguments.callee());
    if (!filter) filter = findCollectionFilter(arguments.callee());
    if (!filter) throw Error("The filter '{}' is not supported.", arguments.callee());
    return filter->apply(subject, arguments);
}

}  // namespace qs::text::jinja
