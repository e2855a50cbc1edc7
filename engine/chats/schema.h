#pragma once

#include <span>

namespace SQLite {
class Database;
}

namespace qs::chats {

/// Migration n takes a store from version n to n + 1, and never changes once it is released.
std::span<const char* const> migrations();

/// Applies those that the store lacks, all or none. Throws an Error, and changes nothing, if it is newer.
void migrate(SQLite::Database& database, std::span<const char* const> steps = migrations());

}  // namespace qs::chats
