#include "text/jinja/strings.h"

#include <algorithm>

#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

bool matchesAt(std::string_view text, size_t at, std::string_view part) {
    Budget::spendScan(4);
    Budget::spendBytes(part.size());
    return text.substr(at).starts_with(part);
}

struct Gap {
    size_t begin = notFound;
    size_t end = notFound;
};

Gap findSeparator(std::string_view text, Side start, std::string_view separator) {
    const size_t at = start == Side::Left ? findFirst(text, separator) : findLast(text, separator);
    return at == notFound ? Gap{} : Gap{at, at + separator.size()};
}

Gap findSpace(std::string_view text, Side start) {
    for (size_t passed = 0; passed < text.size();) {
        const Character at =
            start == Side::Left ? characterAt(text, passed) : characterBefore(text, text.size() - passed);
        if (isSpace(at.code)) return {skipSpaceBack(text, at.begin), skipSpace(text, at.end)};
        passed += at.end - at.begin;
    }
    return {};
}

}  // namespace

size_t findFirst(std::string_view text, std::string_view part, size_t from) {
    if (part.empty()) return from;
    size_t at = text.find(part[0], from);
    while (at != notFound && !matchesAt(text, at, part)) at = text.find(part[0], at + 1);
    Budget::spendBytes((std::min(at, text.size()) - from) / 4);
    return at;
}

size_t findLast(std::string_view text, std::string_view part) {
    if (part.empty()) return text.size();
    size_t at = text.rfind(part[0]);
    while (at != notFound && !matchesAt(text, at, part)) at = text.substr(0, at).rfind(part[0]);
    Budget::spendBytes(2 * (text.size() - (at == notFound ? 0 : at)));
    return at;
}

Text strip(const Text& text, Side side, Parameter characters) {
    std::string_view view = text.view();
    const auto unwanted = [&](const Character& at) {
        if (!characters.given()) return isSpace(at.code);
        return findFirst(characters->text().view(), view.substr(at.begin, at.end - at.begin)) != notFound;
    };
    while (side != Side::Left && !view.empty()) {
        const Character last = characterBefore(view, view.size());
        if (!unwanted(last)) break;
        view = view.substr(0, last.begin);
    }
    size_t begin = 0;
    while (side != Side::Right && begin < view.size()) {
        const Character first = characterAt(view, begin);
        if (!unwanted(first)) break;
        begin = first.end;
    }
    return text.slice(begin, view.size());
}

Text pad(const Text& text, Side side, int64_t width, const Text& fill) {
    if (countCharacters(fill.view()) != 1) throw Error("The fill must be exactly one character.");
    const auto length = static_cast<int64_t>(countCharacters(text.view()));
    if (width <= length) return text;
    const int64_t missing = width - length;
    const int64_t before = side == Side::Left    ? missing
                           : side == Side::Right ? 0
                                                 : missing / 2 + (missing & width & 1);
    TextBuilder out;
    out.repeat(fill, before);
    out.append(text);
    out.repeat(fill, missing - before);
    return out.finish().asMarkup(text.isMarkup());
}

std::shared_ptr<List> split(const Text& text, Side start, Parameter separator, int64_t limit) {
    if (separator.given() && separator->text().empty()) throw Error("Cannot split at an empty separator.");
    auto parts = List::make();
    Text rest = separator.given() ? text : strip(text, start);
    while (limit < 0 || static_cast<int64_t>(parts->size()) < limit) {
        const Gap gap = separator.given() ? findSeparator(rest.view(), start, separator->text().view())
                                          : findSpace(rest.view(), start);
        if (gap.begin == notFound) break;
        parts->add(start == Side::Left ? rest.slice(0, gap.begin) : rest.from(gap.end));
        rest = start == Side::Left ? rest.from(gap.end) : rest.slice(0, gap.begin);
    }
    if (separator.given() || !rest.empty()) parts->add(rest);
    if (start == Side::Left) return parts;
    auto inOrder = List::make();
    for (size_t index = parts->size(); index-- > 0;) inOrder->add((*parts)[index]);
    return inOrder;
}

std::shared_ptr<List> splitLines(const Text& text, bool keepEnds) {
    auto lines = List::make();
    size_t begin = 0;
    forEachCharacter(text.view(), [&](const Character& at) {
        if (at.begin < begin || !isLineBreak(at.code)) return;
        const size_t end = at.end + (text.view().substr(at.begin, 2) == "\r\n" ? 1 : 0);
        lines->add(text.slice(begin, keepEnds ? end : at.begin));
        begin = end;
    });
    if (begin < text.size()) lines->add(text.from(begin));
    return lines;
}

Text replace(const Text& text, const Text& old, const Text& replacement, int64_t limit) {
    TextBuilder out;
    size_t copied = 0;
    size_t at = findFirst(text.view(), old.view());
    if (at == notFound) return text;
    for (int64_t done = 0; at != notFound && done != limit; ++done) {
        out.append(text, copied, at);
        out.append(replacement);
        copied = at + old.size();
        if (old.empty()) {
            at = at < text.size() ? characterAt(text.view(), at).end : notFound;
        } else {
            at = findFirst(text.view(), old.view(), copied);
        }
    }
    out.append(text, copied, text.size());
    return out.finish();
}

Text escapeHtml(const Text& text) {
    if (text.isMarkup()) return text;
    static constexpr std::string_view special = "&<>'\"";
    static constexpr std::array entities = {"&amp;", "&lt;", "&gt;", "&#39;", "&#34;"};
    Budget::spendScan(2 * text.size());
    TextBuilder out;
    size_t copied = 0;
    for (size_t at = 0; (at = text.view().find_first_of(special, copied)) != notFound; copied = at + 1) {
        out.append(text, copied, at);
        out.append(entities[special.find(text.view()[at])], text.fromUser(at));
    }
    out.append(text, copied, text.size());
    return out.finish().asMarkup();
}

}  // namespace qs::text::jinja
