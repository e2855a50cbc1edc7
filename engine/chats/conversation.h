#pragma once

#include <map>
#include <set>
#include <span>

#include "chats/records.h"
#include "text/chat_template.h"

namespace qs::chats {

/// What the store needs to catch up with a conversation.
struct Changes {
    Header header;
    bool isWhole = false;  ///< `written` holds every message.
    std::vector<Message> written = {};
    std::vector<Message> removed = {};
};

/// A chat: a tree of messages, in which each edit or new reply starts a branch.
class Conversation {
public:
    /// An empty one that is not stored.
    Conversation();
    /// A stored one. A message whose parent is missing begins a branch of its own.
    Conversation(Header stored, std::vector<Message> messages);

    Header header;

    const std::map<Id, Message>& messages() const { return messages_; }
    const Message& at(Id id) const { return messages_.at(id); }
    /// The messages that lead to `last`, and then `last`.
    std::vector<Id> pathTo(Id last) const;
    std::vector<Id> shownPath() const { return pathTo(header.leaf); }
    /// Oldest first. Those of 0 are the first messages of the chat.
    std::span<const Id> childrenOf(Id parent) const;

    /// Gives it an id and a time, and shows its branch.
    Id add(Message message);
    Message& change(Id id);
    /// Only for a message that nothing follows.
    void remove(Id id);
    /// Shows a branch through this message: the newest, unless it is on show already.
    void show(Id id);

    /// The system prompt and the path, as a template takes them.
    std::vector<text::ChatMessage> messagesUpTo(Id last) const;
    std::string promptOf(Id reply) const;
    void recordPrompt(Id reply, std::string_view prompt);

    bool hasChanges() const { return !isStored_ || !written_.empty() || !removed_.empty(); }
    /// What has changed since the last call. If it could not be stored, call markUnstored().
    Changes takeChanges();
    void markUnstored(const Changes& changes);

private:
    void link(Message message);

    std::map<Id, Message> messages_;
    std::map<Id, std::vector<Id>> children_;
    bool isStored_ = false;
    std::set<Id> written_;
    std::vector<Message> removed_;
};

/// A user's message as the model reads it: the attached files, and then the text.
std::string withAttachments(const Message& message);
/// `text` between Markdown fences that nothing in it can close.
std::string fenced(std::string_view text);
/// The start of a chat's first message, on one line.
std::string titleFrom(const Draft& first);

}  // namespace qs::chats
