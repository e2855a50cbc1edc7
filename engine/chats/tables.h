#pragma once

#include "chats/conversation.h"

namespace SQLite {
class Database;
}

// A chat as rows. The caller holds the transaction.
namespace qs::chats {

/// Empty if there is no such chat.
std::optional<Conversation> readChat(SQLite::Database& database, Id id);

/// Keeps the title of a chat that is there already.
void writeHeader(SQLite::Database& database, const Header& header);
void writeMessage(SQLite::Database& database, Id chat, const Message& message);
void writeChat(SQLite::Database& database, const Conversation& chat);

/// Unless another running copy has changed it or replied to it.
void removeMessage(SQLite::Database& database, Id chat, const Message& message);
void eraseChat(SQLite::Database& database, Id id);

}  // namespace qs::chats
