#pragma once

#include "chats/conversation.h"

namespace qs::ui {

/// The branch on show as a Markdown document. What the user wrote stays literal, and the HTML and images of a
/// reply are escaped, so that a viewer loads nothing.
std::string markdownOf(const chats::Conversation& chat);

}  // namespace qs::ui
