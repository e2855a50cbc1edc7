#pragma once

#include <cstdint>
#include <string_view>

namespace qs {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";

struct Character {
    char32_t code = 0;    ///< Only of a valid one.
    uint32_t length = 1;  ///< For an invalid one, the bytes that one U+FFFD stands for.
    bool valid = false;
    bool unfinished = false;  ///< More bytes could still make it valid.
};

/// The UTF-8 character that non-empty `text` begins with.
inline Character firstCharacter(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return {.code = lead, .valid = true};
    if (lead < 0xC2 || lead > 0xF4) return {};
    const uint32_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    // The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF.
    uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    char32_t code = lead & (0x7F >> length);
    for (uint32_t index = 1; index < length; ++index) {
        if (index == text.size()) return {.length = index, .unfinished = true};
        const auto byte = static_cast<uint8_t>(text[index]);
        if (byte < lowest || byte > highest) return {.length = index};
        code = code << 6 | (byte & 0x3F);
        lowest = 0x80;
        highest = 0xBF;
    }
    return {.code = code, .length = length, .valid = true};
}

inline bool continuesCharacter(char byte) {
    return (byte & 0xC0) == 0x80;
}

inline std::string_view withoutByteOrderMark(std::string_view text) {
    return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

}  // namespace qs
