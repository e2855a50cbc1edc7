#pragma once

#include "chats/conversation.h"
#include "chats/packed_odds.h"

namespace qs::test {

inline chats::Id say(chats::Conversation& chat, chats::Role role, const std::string& text) {
    return chat.add({.parent = chat.header.leaf, .role = role, .text = text});
}

inline chats::Conversation chatOf(const std::string& title, std::initializer_list<std::string> texts) {
    chats::Conversation chat;
    chat.header.title = title;
    for (const std::string& text : texts)
        say(chat, chat.messages().size() % 2 == 0 ? chats::Role::User : chats::Role::Assistant, text);
    return chat;
}

/// One that uses every field. tests/chats/version1.* hold it too, so it only ever gains fields left empty.
inline chats::Conversation fullChat() {
    using namespace chats;
    const runtime::Sampling sampling = {0.3F, 7, 0.9F, 0.01F, 1.2F, -0.5F, 0.25F, 32, UINT64_MAX};
    const Header header = {1,
                           "Plan \"B\" für 東京",
                           1'700'000'000'500,
                           3,
                           {"Tiny", "Q8_0", "/models/tiny.gguf"},
                           {"own.jinja", "{{ messages }}", "smollm"},
                           {"Be brief.", sampling, false}};
    const ReplyRecord reply = {chats::Ending::Failed,
                               "No GPU.",
                               "Tiny",
                               "Q8_0",
                               "own.jinja",
                               "smollm",
                               sampling,
                               2,
                               30,
                               20,
                               4,
                               12.5,
                               0.25,
                               1.5,
                               0,
                               "<s>Go"};
    const std::vector<runtime::TokenOdds> odds = {{5, 0.5F, 0, 2, {{5, 0.5F, "Ye"}, {2, 0.25F, "", true}}},
                                                  {9, 1, 2, 3}};
    return {header,
            {{2, 0, Role::User, 1'700'000'000'000, std::string("Go\0on", 5), {{"a.txt", "Line\n"}}},
             {3, 2, Role::Assistant, 1'700'000'000'100, "Yes", {}, reply, packOdds(odds)},
             {4, 2, Role::Assistant, 1'700'000'000'200, "No"}}};
}

/// Whether they are the same but for their ids.
inline bool sameChat(const chats::Conversation& left, const chats::Conversation& right) {
    if (left.messages().size() != right.messages().size()) return false;
    std::map<chats::Id, chats::Id> ids = {{0, 0}};
    auto other = right.messages().begin();
    for (auto [id, message] : left.messages()) {
        message.id = ids[id] = other->first;
        message.parent = ids[message.parent];
        if (message != (other++)->second) return false;
    }
    chats::Header header = left.header;
    header.id = right.header.id;
    header.leaf = ids[header.leaf];
    return header == right.header;
}

}  // namespace qs::test
