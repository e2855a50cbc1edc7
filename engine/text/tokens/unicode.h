#pragma once

#include <string>
#include <string_view>

#include "base/utf8.h"

namespace qs::text::tokens {

/// The length of the longest start of `text` whose characters all satisfy `accepts`.
template <class Predicate>
size_t leadingRun(std::string_view text, Predicate accepts) {
    size_t length = 0;
    while (length < text.size()) {
        const Character character = firstCharacter(text.substr(length));
        if (!accepts(character)) break;
        length += character.length;
    }
    return length;
}

/// Normalization form C of valid UTF-8.
std::string composed(std::string_view text);

}  // namespace qs::text::tokens
