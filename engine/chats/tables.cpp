#include "chats/tables.h"

#include <nlohmann/json.hpp>

#include "chats/record_json.h"
#include "chats/transaction.h"
#include "chats/word_index.h"

namespace qs::chats {

std::optional<Conversation> readChat(SQLite::Database& database, Id id) {
    SQLite::Statement chat =
        prepare(database, "SELECT title, changed, leaf, details FROM chats WHERE id = ?", id);
    if (!chat.executeStep()) return std::nullopt;
    Header header{id, chat.getColumn(0).getString(), chat.getColumn(1).getInt64(),
                  chat.getColumn(2).getInt64()};
    const std::string source = message("The stored chat \"{}\"", header.title);
    readDetails(Field::parse(chat.getColumn(3).getString(), source), header);

    std::vector<Message> messages;
    SQLite::Statement rows =
        prepare(database, "SELECT id, parent, text, details, odds FROM messages WHERE chat = ?", id);
    while (rows.executeStep()) {
        Message& each = messages.emplace_back();
        each.id = rows.getColumn(0).getInt64();
        each.parent = rows.getColumn(1).getInt64();
        each.text = rows.getColumn(2).getString();
        readDetails(Field::parse(rows.getColumn(3).getString(), source), each);
        const SQLite::Column odds = rows.getColumn(4);
        const auto* bytes = static_cast<const uint8_t*>(odds.getBlob());
        each.odds.assign(bytes, bytes + odds.getBytes());
    }
    return Conversation(std::move(header), std::move(messages));
}

void writeHeader(SQLite::Database& database, const Header& header) {
    const std::string details = dumpJson(detailsOf(header));
    if (execute(database, "UPDATE chats SET changed = max(changed, ?), leaf = ?, details = ? WHERE id = ?",
                header.changed, header.leaf, details, header.id) > 0) {
        return;
    }
    execute(database, "INSERT INTO chats (id, changed, title, leaf, details) VALUES (?, ?, ?, ?, ?)",
            header.id, header.changed, header.title, header.leaf, details);
    indexWords(database, header.id, header.title);
}

void writeMessage(SQLite::Database& database, Id chat, const Message& message) {
    SQLite::Statement row = prepare(
        database,
        "INSERT OR REPLACE INTO messages (id, chat, parent, text, details, odds) VALUES (?, ?, ?, ?, ?, ?)",
        message.id, chat, message.parent, message.text, dumpJson(detailsOf(message)));
    if (!message.odds.empty()) row.bindNoCopy(6, message.odds.data(), static_cast<int>(message.odds.size()));
    row.exec();
    indexWords(database, message.id, withAttachments(message));
}

void writeChat(SQLite::Database& database, const Conversation& chat) {
    writeHeader(database, chat.header);
    for (const auto& [id, message] : chat.messages()) writeMessage(database, chat.header.id, message);
}

void removeMessage(SQLite::Database& database, Id chat, const Message& message) {
    if (execute(database,
                "DELETE FROM messages WHERE id = ?1 AND text = ?2 AND NOT EXISTS "
                "(SELECT 1 FROM messages WHERE chat = ?3 AND parent = ?1)",
                message.id, message.text, chat) > 0) {
        execute(database, "DELETE FROM words WHERE rowid = ?", message.id);
    }
}

void eraseChat(SQLite::Database& database, Id id) {
    execute(database,
            "DELETE FROM words WHERE rowid IN (SELECT id FROM messages WHERE chat = ?1 UNION SELECT ?1)", id);
    execute(database, "DELETE FROM messages WHERE chat = ?", id);
    execute(database, "DELETE FROM chats WHERE id = ?", id);
}

}  // namespace qs::chats
