#include "text/jinja/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "base/utf8.h"
#include "text/jinja/budget.h"

namespace qs::text::jinja {
namespace {

constexpr int32_t replacement = 0xFFFD;
constexpr int32_t sharpS = 0xDF;
constexpr int32_t dottedCapitalI = 0x130;
constexpr int32_t capitalSigma = 0x3A3;

bool isAmong(int32_t code, std::u32string_view set) {
    return set.find(static_cast<char32_t>(code)) != std::u32string_view::npos;
}

bool hasCategory(int32_t code, utf8proc_category_t first, utf8proc_category_t last) {
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= first && category <= last;
}

bool isLower(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_LL || utf8proc_islower(code);
}

bool isUpper(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_LU || utf8proc_isupper(code);
}

bool isCased(int32_t code) {
    return isLower(code) || isUpper(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_LT;
}

bool isCaseIgnorable(int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK || isAmong(code, U"'.:·‘’");
}

bool endsWord(std::string_view text, const Character& character) {
    Character before = character;
    do {
        if (before.begin == 0) return false;
        before = characterBefore(text, before.begin);
    } while (isCaseIgnorable(before.code));
    if (!isCased(before.code)) return false;
    for (Character after = character; after.end < text.size();) {
        after = characterAt(text, after.end);
        if (!isCaseIgnorable(after.code)) return !isCased(after.code);
    }
    return true;
}

std::string lowered(std::string_view text, const Character& character) {
    if (character.code == dottedCapitalI) return "i\u0307";
    if (character.code == capitalSigma && endsWord(text, character)) return "ς";
    return encodeCharacter(utf8proc_tolower(character.code));
}

/// Letters such as ß and ﬁ have no capital of their own; their case folding gives the letters to raise.
std::string raised(int32_t code, bool title) {
    const int32_t simple = title ? utf8proc_totitle(code) : utf8proc_toupper(code);
    const bool hasTitle =
        title && code != sharpS && (simple != code || utf8proc_category(code) == UTF8PROC_CATEGORY_LT);
    if (code < sharpS || hasTitle || utf8proc_category(code) == UTF8PROC_CATEGORY_LU) {
        return encodeCharacter(simple);
    }
    std::array<int32_t, 4> folded{};
    const auto count =
        utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
    if (count < 2) return encodeCharacter(simple);
    std::string letters;
    for (int index = 0; index < count; ++index) {
        letters += encodeCharacter(title && index > 0 ? folded[index] : utf8proc_toupper(folded[index]));
    }
    return letters;
}

bool allCasedAre(std::string_view text, bool (*wanted)(int32_t)) {
    bool any = false;
    bool all = true;
    forEachCharacter(text, [&](const Character& character) {
        if (!isCased(character.code)) return;
        any = true;
        all = all && wanted(character.code);
    });
    return any && all;
}

}  // namespace

Character characterAt(std::string_view text, size_t begin) {
    size_t end = begin + 1;
    while (end < text.size() && continuesCharacter(text[end])) ++end;
    Budget::spendScan(1 + end - begin);
    int32_t code = 0;
    const auto size = static_cast<utf8proc_ssize_t>(end - begin);
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data() + begin);
    return {utf8proc_iterate(bytes, size, &code) == size ? code : replacement, begin, end};
}

Character characterBefore(std::string_view text, size_t end) {
    size_t begin = end - 1;
    while (begin > 0 && continuesCharacter(text[begin])) --begin;
    return characterAt(text.substr(0, end), begin);
}

size_t countCharacters(std::string_view text) {
    Budget::spendBytes(2 * text.size());
    return text.empty() ? 0 : text.size() - std::count_if(text.begin() + 1, text.end(), continuesCharacter);
}

size_t characterOffset(std::string_view text, int64_t index) {
    size_t at = index < 0 ? text.size() : 0;
    for (; index > 0 && at < text.size(); --index) at = characterAt(text, at).end;
    for (; index < 0 && at > 0; ++index) at = characterBefore(text, at).begin;
    return at;
}

std::string encodeCharacter(int32_t code) {
    std::array<char, 4> bytes{};
    const auto size = utf8proc_encode_char(code, reinterpret_cast<uint8_t*>(bytes.data()));
    return {bytes.data(), static_cast<size_t>(size)};
}

bool isSpace(int32_t code) {
    return isLineBreak(code) || code == '\t' || code == 0x1F ||
           utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

bool isLineBreak(int32_t code) {
    return (code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1E) || code == 0x85 ||
           code == 0x2028 || code == 0x2029;
}

bool isLetter(int32_t code) {
    return hasCategory(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

bool isDigit(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}

bool isAlphanumeric(int32_t code) {
    return isLetter(code) || hasCategory(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO);
}

bool isPrintable(int32_t code) {
    return code == ' ' || hasCategory(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

size_t skipSpace(std::string_view text, size_t begin) {
    while (begin < text.size()) {
        const Character character = characterAt(text, begin);
        if (!isSpace(character.code)) break;
        begin = character.end;
    }
    return begin;
}

size_t skipSpaceBack(std::string_view text, size_t end) {
    while (end > 0) {
        const Character character = characterBefore(text, end);
        if (!isSpace(character.code)) break;
        end = character.begin;
    }
    return end;
}

Text changeCase(const Text& text, Case wanted) {
    TextBuilder out;
    bool startsWord = wanted != Case::Lower;
    size_t copied = 0;
    forEachCharacter(text.view(), [&](const Character& character) {
        Budget::spendScan(4);
        const int32_t code = character.code;
        const bool title = wanted == Case::Capitalized || wanted == Case::Title;
        const std::string changed = startsWord ? raised(code, title) : lowered(text.view(), character);
        if (code != replacement && changed != text.view().substr(character.begin, changed.size())) {
            out.append(text, copied, character.begin);
            out.append(changed, text.fromUser(character.begin));
            copied = character.end;
        }
        startsWord = wanted == Case::Upper || (wanted == Case::Title && !isCased(code)) ||
                     (wanted == Case::TitleWords && (isSpace(code) || isAmong(code, U"-({[<")));
    });
    out.append(text, copied, text.size());
    return out.finish().asMarkup(text.isMarkup() && wanted != Case::TitleWords);
}

bool isAllLower(std::string_view text) {
    return allCasedAre(text, isLower);
}

bool isAllUpper(std::string_view text) {
    return allCasedAre(text, isUpper);
}

}  // namespace qs::text::jinja
