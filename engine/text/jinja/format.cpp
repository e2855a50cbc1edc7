#include "text/jinja/format.h"

#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "text/jinja/operators.h"
#include "text/jinja/print.h"
#include "text/jinja/strings.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

constexpr int maxFloatPrecision = 400;

/// Reads one field of a pattern.
struct Cursor {
    const Text& text;
    size_t at = 0;

    bool done() const { return at == text.size(); }

    /// Takes the next byte if it is one of `choices`; 0 otherwise.
    char take(std::string_view choices) {
        Budget::spendScan(2);
        return !done() && choices.find(text.view()[at]) != notFound ? text.view()[at++] : '\0';
    }

    Text takeUntil(std::string_view stops) {
        const size_t begin = at;
        at = std::min(text.view().find_first_of(stops, at), text.size());
        Budget::spendScan(2 * (at - begin));
        return text.slice(begin, at);
    }

    std::optional<int> takeNumber() {
        const size_t begin = at;
        while (take("0123456789")) continue;
        if (at == begin) return std::nullopt;
        int number = 0;
        const char* bytes = text.view().data();
        require(std::from_chars(bytes + begin, bytes + at, number).ec == std::errc());
        return number;
    }

    void require(bool understood) const {
        if (understood) return;
        throw Error("The format '{}' is malformed or not supported.", text.view().substr(0, maxNameBytes));
    }
};

struct Layout {
    Text fill{" "};
    char align = 0;  ///< '<', '>', '^', or '=' for padding after the sign.
    char sign = 0;
    int width = 0;
    std::optional<int> precision;
    char type = 0;
};

Text align(const Text& text, const Layout& layout, char usual) {
    const char side = layout.align ? layout.align : usual;
    if (side != '^') return pad(text, side == '<' ? Side::Right : Side::Left, layout.width, layout.fill);
    const int64_t halfway = (layout.width + countCharacters(text.view())) / 2;
    return pad(pad(text, Side::Left, halfway, layout.fill), Side::Right, layout.width, layout.fill);
}

Text layOutText(const Text& text, const Layout& layout, char usual) {
    const size_t end = layout.precision ? characterOffset(text.view(), *layout.precision) : text.size();
    return align(text.slice(0, end), layout, usual);
}

Text layOutNumber(const Value& value, Layout layout, const Cursor& cursor) {
    Budget::spendSteps(16);
    std::string digits;
    if (!layout.type || std::string_view("dxXob").find(layout.type) != notFound) {
        cursor.require(!layout.precision);
        digits = !layout.type && value.isFloat()
                     ? std::string(toText(value).view())
                     : fmt::format(fmt::runtime(std::string("{:") + (layout.type ? layout.type : 'd') + "}"),
                                   value.integer());
    } else {
        cursor.require(layout.precision.value_or(0) <= maxFloatPrecision);
        digits = fmt::format(fmt::runtime(std::string("{:.{}") + layout.type + "}"), value.number(),
                             layout.precision.value_or(6));
        Budget::spendSteps(digits.size());
    }
    const bool negative = digits.starts_with('-');
    const Text sign(negative ? "-" : layout.sign == '+' ? "+" : layout.sign == ' ' ? " " : "");
    const Text magnitude(std::string_view(digits).substr(negative));
    if (layout.align != '=') return align(sign + magnitude, layout, '>');
    layout.width -= static_cast<int>(sign.size());
    return sign + align(magnitude, layout, '>');
}

Text percentField(Cursor& cursor, const Value& value) {
    Layout layout;
    bool zeros = false;
    while (const char flag = cursor.take("-+ 0")) {
        if (flag == '-') layout.align = '<';
        if (flag == '0') zeros = true;
        if (flag == '+' || (flag == ' ' && !layout.sign)) layout.sign = flag;
    }
    layout.width = cursor.takeNumber().value_or(0);
    if (cursor.take(".")) layout.precision = cursor.takeNumber().value_or(0);
    layout.type = cursor.take("srdixXofFeEgG");
    cursor.require(layout.type);
    if (layout.type == 's') return layOutText(toText(value), layout, '>');
    if (layout.type == 'r') return layOutText(represent(value), layout, '>');
    if (zeros && !layout.align) {
        layout.fill = Text("0");
        layout.align = '=';
    }
    if (layout.type == 'i') layout.type = 'd';
    const bool truncates = layout.type == 'd' && value.isFloat();
    return layOutNumber(truncates ? truncate(value.number()) : value, layout, cursor);
}

Text braceField(const Text& specification, const Value& value) {
    if (specification.empty()) return toText(value);
    Cursor cursor{specification, characterAt(specification.view(), 0).end};
    Layout layout;
    layout.align = cursor.take("<>^=");
    const bool hasFill = layout.align;
    if (hasFill) {
        layout.fill = specification.slice(0, cursor.at - 1);
    } else {
        cursor.at = 0;
        layout.align = cursor.take("<>^=");
    }
    layout.sign = cursor.take("+- ");
    if (cursor.take("0") && !hasFill) {
        layout.fill = Text("0");
        if (!layout.align && value.isNumber()) layout.align = '=';
    }
    layout.width = cursor.takeNumber().value_or(0);
    if (cursor.take(".")) layout.precision = cursor.takeNumber();
    layout.type = cursor.take(value.isNumber() ? "dxXobfFeEgG" : "s");
    cursor.require(cursor.done());
    return value.isNumber() ? layOutNumber(value, layout, cursor) : layOutText(value.text(), layout, '<');
}

void refuseMarkup(const Text& pattern) {
    if (pattern.isMarkup()) throw Error("Formatting with a pattern that is marked 'safe' is not supported.");
}

const Value& requireValue(const Value* value) {
    if (!value) throw Error("The format has a field that no value was given for.");
    return *value;
}

}  // namespace

Text formatPercent(const Text& pattern, const Value& values) {
    refuseMarkup(pattern);
    const bool spreads = values.ifList() && values.ifList()->kind() == List::Kind::Tuple;
    const ListPointer list = spreads ? values.items() : List::tuple({values});
    size_t used = 0;
    TextBuilder out;
    Cursor cursor{pattern};
    for (out.append(cursor.takeUntil("%")); cursor.take("%"); out.append(cursor.takeUntil("%"))) {
        if (cursor.take("%")) {
            out.append(pattern, cursor.at - 1, cursor.at);
        } else if (cursor.take("(")) {
            const Text key = cursor.takeUntil(")");
            cursor.require(cursor.take(")"));
            out.append(percentField(cursor, requireValue(values.dict().find(key))));
        } else {
            out.append(percentField(cursor, requireValue(used < list->size() ? &(*list)[used++] : nullptr)));
        }
    }
    if (used < list->size() && !values.ifDict()) throw Error("The format has fewer fields than values.");
    return out.finish();
}

Text formatBraces(const Text& pattern, const Arguments& arguments) {
    refuseMarkup(pattern);
    const std::span<const Value> values = arguments.positional();
    size_t automatic = 0;
    TextBuilder out;
    Cursor cursor{pattern};
    for (out.append(cursor.takeUntil("{}")); !cursor.done(); out.append(cursor.takeUntil("{}"))) {
        const char brace = cursor.take("{}");
        if (cursor.take({&brace, 1})) {
            out.append(pattern, cursor.at - 1, cursor.at);
            continue;
        }
        const std::optional<int> number = cursor.takeNumber();
        const Text name = cursor.takeUntil("!:}.[");
        const char conversion = cursor.take("!") ? cursor.take("rs") : '\0';
        const Text specification = cursor.take(":") ? cursor.takeUntil("{}") : Text();
        cursor.require(brace == '{' && cursor.take("}") && (name.empty() || !number));
        const size_t index = number ? *number : name.empty() ? automatic++ : values.size();
        const Value& value = requireValue(index < values.size() ? &values[index] : arguments.find(name));
        out.append(braceField(specification, !conversion         ? value
                                             : conversion == 'r' ? represent(value)
                                                                 : toText(value)));
    }
    return out.finish();
}

Text formatTime(const Text& pattern, const std::tm& time) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    TextBuilder out;
    Cursor cursor{pattern};
    Budget::spendSteps(32);
    for (out.append(cursor.takeUntil("%")); cursor.take("%"); out.append(cursor.takeUntil("%"))) {
        Budget::spendSteps(16);
        const bool unpadded = cursor.take("-");
        const char code = cursor.take("aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyY%fzZ");
        cursor.require(code);
        if (code == 'z' || code == 'Z') continue;  // The clock has no time zone.
        stream.str({});
        stream << std::put_time(&time, code == 'f' ? "000000" : std::string{'%', code}.c_str());
        std::string field = stream.str();
        if (unpadded) field.erase(0, std::min(field.find_first_not_of("0 "), field.size() - 1));
        out.append(field, pattern.fromUser(cursor.at - 1));
    }
    return out.finish();
}

}  // namespace qs::text::jinja
