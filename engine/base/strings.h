#pragma once

#include <string>

namespace qs {

/// Of ASCII letters only, whatever the locale.
inline std::string lowerCase(std::string text) {
    for (char& character : text) {
        if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
    }
    return text;
}

/// "a, b, c", from nameOf(item) for each item.
template <class Items, class NameOf>
std::string joinNames(const Items& items, NameOf nameOf) {
    std::string names;
    for (const auto& item : items) names.append(names.empty() ? "" : ", ").append(nameOf(item));
    return names;
}

}  // namespace qs
