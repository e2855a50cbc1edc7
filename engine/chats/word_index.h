#pragma once

#include <string_view>
#include <unordered_map>

#include "chats/records.h"

namespace SQLite {
class Database;
}

namespace qs::chats {

/// Makes a message findable by `text`, or a chat by its title, in place of what it was findable by before.
void indexWords(SQLite::Database& database, Id id, std::string_view text);

/// The chats that hold every word of `query`, each with a message that holds the first (or 0 for its title).
/// A word matches any that it begins, whatever the case and accents. Nothing in `query` is an operator.
std::unordered_map<Id, Id> findWords(SQLite::Database& database, std::string_view query);

}  // namespace qs::chats
