#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/jinja/text.h"

namespace qs::text::jinja {

/// One code point. A damaged sequence reads as U+FFFD, and operations pass its bytes through.
struct Character {
    int32_t code = 0;
    size_t begin = 0;
    size_t end = 0;
};

Character characterAt(std::string_view text, size_t begin);
Character characterBefore(std::string_view text, size_t end);
size_t countCharacters(std::string_view text);
/// Where character `index` starts, counted from the end if negative, and clamped to the text.
size_t characterOffset(std::string_view text, int64_t index);
std::string encodeCharacter(int32_t code);

template <class Visit>
void forEachCharacter(std::string_view text, Visit&& visit) {
    for (size_t at = 0; at < text.size();) {
        const Character character = characterAt(text, at);
        visit(character);
        at = character.end;
    }
}

// The classes of Python's str.
bool isSpace(int32_t code);
bool isLineBreak(int32_t code);
bool isLetter(int32_t code);
bool isDigit(int32_t code);
bool isAlphanumeric(int32_t code);
bool isPrintable(int32_t code);

/// The first offset from `begin` on, or the last from `end` back, that has no white space beyond it.
size_t skipSpace(std::string_view text, size_t begin);
size_t skipSpaceBack(std::string_view text, size_t end);

enum class Case {
    Lower,
    Upper,
    Capitalized,
    Title,       ///< As str.title(): a word starts after anything without case.
    TitleWords,  ///< As the filter: a word starts after a space, a hyphen or an opening bracket.
};
Text changeCase(const Text& text, Case wanted);
/// Whether there are letters with case, and all of them are lower case, or all upper case.
bool isAllLower(std::string_view text);
bool isAllUpper(std::string_view text);

}  // namespace qs::text::jinja
