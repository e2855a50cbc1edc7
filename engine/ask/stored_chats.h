#pragma once

// The user's own chats, as something to ask and to score on.

#include "ask/answer.h"
#include "chats/records.h"
#include "compare/sample_text.h"

namespace qs::ask {

/// The branch on show, up to the user's last message. Throws if the user has written nothing there.
Messages storedConversation(chats::Id id);

/// The branches on show, newest chat first, up to about a megabyte. Throws if there are none.
compare::SampleText storedChatsText();

}  // namespace qs::ask
