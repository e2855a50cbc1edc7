#pragma once

#include <string>
#include <string_view>

namespace qs {

/// Of ASCII letters only, whatever the locale.
inline std::string lowerCase(std::string text) {
    for (char& character : text) {
        if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
    }
    return text;
}

/// Without the ASCII white space at its ends.
inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    text = text.substr(0, text.find_last_not_of(blank) + 1);
    return text.empty() ? text : text.substr(text.find_first_not_of(blank));
}

/// "a, b, c", from nameOf(item) for each item.
template <class Items, class NameOf>
std::string joinNames(const Items& items, NameOf nameOf) {
    std::string names;
    for (const auto& item : items) names.append(names.empty() ? "" : ", ").append(nameOf(item));
    return names;
}

}  // namespace qs
