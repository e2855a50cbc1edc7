#pragma once

// The recipes' tables list names in one string, with spaces between them.

#include <algorithm>
#include <ranges>
#include <string_view>

namespace qs::quantize {

inline auto wordsOf(std::string_view words) {
    return words | std::views::split(' ') |
           std::views::transform([](const auto& word) { return std::string_view(word); });
}

inline bool hasWord(std::string_view words, std::string_view wanted) {
    return std::ranges::contains(wordsOf(words), wanted);
}

}  // namespace qs::quantize
