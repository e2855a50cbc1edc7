#include "text/tokens/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace qs::text::tokens {
namespace {

/// Whether a character is in form C and never joins what precedes it. U+11A7 is such a one, and utf8proc 2.6
/// would lose it after a Hangul syllable.
bool standsAlone(const Character& character) {
    return character.code < 0x300 || character.code == 0x11A7;
}

int combiningClass(int32_t code) {
    return utf8proc_get_property(code)->combining_class;
}

/// Takes utf8proc's steps one by one, as its own sorting of marks is quadratic.
void appendComposed(std::string_view text, std::vector<int32_t>& codes, std::string& out) {
    codes.clear();
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        std::array<int32_t, 4> parts = {};  // No canonical decomposition is longer.
        const auto count =
            utf8proc_decompose_char(character.code, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
        codes.insert(codes.end(), parts.begin(), parts.begin() + count);
        text.remove_prefix(character.length);
    }
    const auto isMark = [](int32_t code) { return combiningClass(code) != 0; };
    for (auto end = codes.begin(); end != codes.end();) {
        const auto begin = std::find_if(end, codes.end(), isMark);
        end = std::find_if_not(begin, codes.end(), isMark);
        if (end - begin < 2) continue;
        std::stable_sort(begin, end,
                         [](int32_t a, int32_t b) { return combiningClass(a) < combiningClass(b); });
    }
    codes.push_back(0);  // Room for the terminator that utf8proc writes after the bytes, in place.
    const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    const auto length = utf8proc_reencode(codes.data(), codes.size() - 1, options);
    out.append(reinterpret_cast<const char*>(codes.data()), length);
}

}  // namespace

std::string composed(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    std::vector<int32_t> codes;
    while (true) {
        size_t begin = leadingRun(text, standsAlone);
        if (begin == text.size()) return out.append(text);
        const size_t end = begin + leadingRun(text.substr(begin), std::not_fn(standsAlone));
        // What follows may join the last character that stands alone.
        if (begin > 0) --begin;
        while (begin > 0 && continuesCharacter(text[begin])) --begin;
        out += text.substr(0, begin);
        appendComposed(text.substr(begin, end - begin), codes, out);
        text.remove_prefix(end);
    }
}

}  // namespace qs::text::tokens
