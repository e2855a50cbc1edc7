#include "chats/schema.h"

#include <SQLiteCpp/Database.h>

#include "base/error.h"
#include "chats/transaction.h"

namespace qs::chats {
namespace {

constexpr const char* released[] = {
    R"(CREATE TABLE chats (id INTEGER PRIMARY KEY, changed INTEGER NOT NULL, deleted INTEGER,
                           title TEXT NOT NULL, leaf INTEGER NOT NULL, details TEXT NOT NULL);
       CREATE TABLE messages (id INTEGER PRIMARY KEY, chat INTEGER NOT NULL, parent INTEGER NOT NULL,
                              text TEXT NOT NULL, details TEXT NOT NULL, odds BLOB);
       CREATE INDEX messages_of_chat ON messages (chat, parent);
       CREATE INDEX chat_of_message ON messages (id, chat);
       CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0);
       CREATE TABLE presets (name TEXT PRIMARY KEY, settings TEXT NOT NULL);
       CREATE TABLE draft (id INTEGER PRIMARY KEY CHECK (id = 1), message TEXT NOT NULL))",
};

}  // namespace

std::span<const char* const> migrations() {
    return released;
}

void migrate(SQLite::Database& database, std::span<const char* const> steps) {
    const auto version = [&] {
        return static_cast<size_t>(database.execAndGet("PRAGMA user_version").getUInt());
    };
    if (version() == steps.size()) return;
    Transaction transaction(database, Transaction::Write);
    // Read again, as another running copy may have been first.
    if (version() > steps.size()) {
        throw Error("The chats in {} were stored by a newer Quantscope. Update this one to use them.",
                    database.getFilename());
    }
    for (const char* step : steps.subspan(version())) database.exec(step);
    database.exec(fmt::format("PRAGMA user_version = {}", steps.size()));
    transaction.commit();
}

}  // namespace qs::chats
