#pragma once

#include <string_view>

namespace qs::text {

/// A reply, taken apart at the marks that reasoning models put around their thinking. Both are views into it.
struct ReplyParts {
    std::string_view thinking;
    std::string_view answer;
    bool stillThinking = false;  ///< The closing mark has not come.
};

/// Only a mark that begins the reply opens thinking; later ones are text. While the reply `grows`, an end
/// that may be the first half of a mark is left out.
ReplyParts splitThinking(std::string_view reply, bool grows = false);

bool isThinkingMark(std::string_view text);

/// The end of a prompt from its opening mark on, if the template has begun the thinking itself; else empty.
std::string_view openedThinking(std::string_view prompt);
std::string_view closingMarkFor(std::string_view opened);

}  // namespace qs::text
