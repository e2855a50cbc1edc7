#include "base/spreadsheet.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"

namespace qs {
namespace {

/// Also an error value (#N/A), a quote that pasting would strip, and our own apostrophe, so that it can be
/// undone.
bool startsLikeFormula(std::string_view text) {
    constexpr auto signs = std::to_array<std::string_view>(
        {"=", "+", "-", "@", "#", "\"", "'", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return std::ranges::any_of(signs, [&](std::string_view sign) { return text.starts_with(sign); });
}

/// As in 1e5, 3 pm, SEPT2 and 2024-01-01T10:00Z.
bool canBePartOfValue(std::string_view word) {
    constexpr auto marks = std::to_array<std::string_view>({"e", "a", "p", "am", "pm", "t", "z"});
    constexpr auto months =
        std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                         "august", "september", "october", "november", "december"});
    return std::ranges::find(marks, word) != marks.end() ||
           (word.size() >= 3 &&
            std::ranges::any_of(months, [&](std::string_view month) { return month.starts_with(word); }));
}

bool looksLikeValue(std::string_view original) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz_";
    const std::string lower = lowerCase(std::string(original));
    const std::string_view text = lower;
    const bool hasDigit = text.find_first_of("0123456789") != std::string_view::npos;
    size_t start = text.find_first_of(letters);
    if (!hasDigit) {
        if (start == std::string_view::npos) return false;
        const std::string_view word = text.substr(start, text.find_last_not_of(' ') + 1 - start);
        return word == "true" || word == "false";
    }
    while (start != std::string_view::npos) {
        const size_t end = text.find_first_not_of(letters, start);
        if (!canBePartOfValue(text.substr(start, end - start))) return false;
        start = text.find_first_of(letters, end);
    }
    return true;
}

}  // namespace

std::string spreadsheetText(std::string_view text) {
    std::string cell = startsLikeFormula(text) || looksLikeValue(text) ? "'" : "";
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        if (!character.valid) {
            cell += replacementCharacter;
        } else if (character.code < ' ') {
            cell.append("\xE2\x90").push_back(static_cast<char>(0x80 + character.code));
        } else {
            cell += text.substr(0, character.length);
        }
        text.remove_prefix(character.length);
        // Where the comma is the decimal sign, Excel starts a new cell at a semicolon, even between quotes.
        if (character.code == ';' && startsLikeFormula(text)) cell += '\'';
    }
    return cell;
}

std::string csvText(std::string_view text) {
    std::string cell = spreadsheetText(text);
    if (cell.find_first_of(",;\"") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char character : cell) quoted.append(character == '"' ? 2 : 1, character);
    return quoted + '"';
}

}  // namespace qs
