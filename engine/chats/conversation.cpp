#include "chats/conversation.h"

#include <algorithm>
#include <utility>

#include "base/utf8.h"

namespace qs::chats {

Conversation::Conversation() : header{.id = newId()} {}

Conversation::Conversation(Header stored, std::vector<Message> messages)
    : header(std::move(stored)), isStored_(true) {
    std::sort(messages.begin(), messages.end(),
              [](const Message& a, const Message& b) { return a.id < b.id; });
    for (Message& message : messages) {
        if (!messages_.contains(message.parent)) message.parent = 0;
        link(std::move(message));
    }
    // Another running copy may have added to the branch since this leaf was stored.
    const Id leaf = std::exchange(header.leaf, 0);
    show(messages_.contains(leaf) ? leaf : 0);
}

void Conversation::link(Message message) {
    const Id id = message.id;
    children_[message.parent].push_back(id);
    messages_.emplace_hint(messages_.end(), id, std::move(message));
}

std::vector<Id> Conversation::pathTo(Id last) const {
    std::vector<Id> path;
    for (Id id = last; id != 0; id = at(id).parent) path.push_back(id);
    std::reverse(path.begin(), path.end());
    return path;
}

std::span<const Id> Conversation::childrenOf(Id parent) const {
    const auto found = children_.find(parent);
    return found == children_.end() ? std::span<const Id>() : found->second;
}

Id Conversation::add(Message message) {
    header.leaf = message.id = newId(messages_.empty() ? 0 : messages_.rbegin()->first);
    header.changed = message.time = timeNow();
    written_.insert(message.id);
    link(std::move(message));
    return header.leaf;
}

Message& Conversation::change(Id id) {
    written_.insert(id);
    return messages_.at(id);
}

void Conversation::remove(Id id) {
    const Id parent = removed_.emplace_back(std::move(messages_.extract(id).mapped())).parent;
    written_.erase(id);
    std::erase(children_[parent], id);
    if (header.leaf != id) return;
    header.leaf = 0;
    show(parent);
}

void Conversation::show(Id id) {
    const std::vector<Id> shown = shownPath();
    if (std::find(shown.begin(), shown.end(), id) != shown.end()) return;
    while (!childrenOf(id).empty()) id = childrenOf(id).back();
    header.leaf = id;
}

std::vector<text::ChatMessage> Conversation::messagesUpTo(Id last) const {
    std::vector<text::ChatMessage> turns;
    const std::string& system = header.settings.systemPrompt;
    if (system.find_first_not_of(" \t\n") != std::string::npos) turns.push_back({"system", system});
    for (const Id id : pathTo(last))
        turns.push_back({at(id).role == Role::User ? "user" : "assistant", withAttachments(at(id))});
    return turns;
}

std::string Conversation::promptOf(Id reply) const {
    std::string prompt;
    for (const Id id : pathTo(reply)) {
        const ReplyRecord& record = at(id).reply;
        if (!record.hasPrompt()) continue;
        prompt.resize(std::min<size_t>(prompt.size(), record.promptShared));
        prompt += record.promptRest;
    }
    return prompt;
}

void Conversation::recordPrompt(Id reply, std::string_view prompt) {
    const std::string before = promptOf(at(reply).parent);
    size_t shared =
        std::mismatch(prompt.begin(), prompt.end(), before.begin(), before.end()).first - prompt.begin();
    while (shared > 0 && shared < prompt.size() && continuesCharacter(prompt[shared])) --shared;
    ReplyRecord& record = change(reply).reply;
    record.promptShared = shared;
    record.promptRest = prompt.substr(shared);
}

Changes Conversation::takeChanges() {
    Changes changes{header, !std::exchange(isStored_, true), {}, std::exchange(removed_, {})};
    for (const auto& [id, message] : messages_) {
        if (changes.isWhole || written_.contains(id)) changes.written.push_back(message);
    }
    written_.clear();
    return changes;
}

void Conversation::markUnstored(const Changes& changes) {
    if (changes.isWhole) isStored_ = false;
    for (const Message& message : changes.written) written_.insert(message.id);
    removed_.insert(removed_.end(), changes.removed.begin(), changes.removed.end());
}

std::string withAttachments(const Message& message) {
    std::string whole;
    for (const Attachment& file : message.attachments)
        whole += file.name + ":\n" + fenced(file.text) + "\n\n";
    return whole + message.text;
}

std::string fenced(std::string_view text) {
    size_t longest = 2;
    for (size_t run = 0; const char character : text)
        longest = std::max(longest, run = character == '`' ? run + 1 : 0);
    const std::string fence(longest + 1, '`');
    return fence + '\n' + std::string(text) + (text.ends_with('\n') ? "" : "\n") + fence;
}

std::string titleFrom(const Draft& first) {
    constexpr int mostCharacters = 60;
    std::string title;
    int characters = 0;
    for (const char byte : first.text) {
        const bool blank = static_cast<uint8_t>(byte) <= ' ';
        if (blank && (title.empty() || title.back() == ' ')) continue;
        if (!continuesCharacter(byte) && ++characters > mostCharacters) return title + "…";
        title += blank ? ' ' : byte;
    }
    if (title.ends_with(' ')) title.pop_back();
    return title.empty() && !first.attachments.empty() ? first.attachments.front().name : title;
}

}  // namespace qs::chats
