#include "ask/stored_chats.h"

#include "chats/store.h"

namespace qs::ask {
namespace {

constexpr size_t enoughText = size_t{1} << 20;

Messages shownMessages(chats::Store& store, chats::Id id) {
    const chats::Conversation chat = store.load(id);
    return chat.messagesUpTo(chat.header.leaf);
}

}  // namespace

Messages storedConversation(chats::Id id) {
    chats::Store store;
    Messages messages = shownMessages(store, id);
    while (!messages.empty() && messages.back().role != "user") messages.pop_back();
    if (messages.empty()) throw Error("That chat holds no message of yours.");
    return messages;
}

compare::SampleText storedChatsText() {
    compare::SampleText text{message("My chats"), {}, true};
    chats::Store store;
    for (const chats::Listing& chat : store.list()) {
        for (const text::ChatMessage& each : shownMessages(store, chat.id)) {
            if (each.role != "system") text.content += each.content + "\n\n";
        }
        if (text.content.size() >= enoughText) break;
    }
    if (text.content.empty())
        throw Error("You have no chats yet. Talk on the Chat page, or choose another text.");
    return text;
}

}  // namespace qs::ask
