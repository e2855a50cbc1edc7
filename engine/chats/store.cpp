#include "chats/store.h"

#include <nlohmann/json.hpp>

#include "base/system.h"
#include "chats/record_json.h"
#include "chats/store_file.h"
#include "chats/tables.h"
#include "chats/word_index.h"

namespace qs::chats {
namespace {

using SQLite::Database;
using enum Transaction::Kind;

constexpr Time day = Time{24} * 60 * 60 * 1000;

std::vector<Listing> listAll(const Database& database) {
    std::vector<Listing> chats;
    SQLite::Statement rows(
        database,
        "SELECT id, title, changed FROM chats WHERE deleted IS NULL ORDER BY changed DESC, id DESC");
    while (rows.executeStep())
        chats.push_back(
            {rows.getColumn(0).getInt64(), rows.getColumn(1).getString(), rows.getColumn(2).getInt64()});
    return chats;
}

void writeDraft(const Database& database, const Draft& draft) {
    execute(database, "INSERT OR REPLACE INTO draft VALUES (1, ?)", dumpJson(toJson(draft)));
}

}  // namespace

std::filesystem::path defaultStorePath() {
    return dataFolder() / "chats.sqlite";
}

Store::Store(const std::filesystem::path& path) : file_(std::make_unique<StoreFile>(path)) {}

Store::~Store() = default;

std::vector<Listing> Store::list() {
    std::vector<Listing> chats;
    file_->use(Read, [&](Database& database) { chats = listAll(database); });
    return chats;
}

std::vector<Listing> Store::search(std::string_view query, size_t most) {
    std::vector<Listing> chats;
    file_->use(Read, [&](Database& database) {
        const auto found = findWords(database, query);
        chats = listAll(database);
        std::erase_if(chats, [&](const Listing& chat) { return !found.contains(chat.id); });
        chats.resize(std::min(chats.size(), most));
        for (Listing& chat : chats) {
            chat.match = found.at(chat.id);
            SQLite::Statement row = prepare(database, "SELECT text FROM messages WHERE id = ?", chat.match);
            if (row.executeStep()) chat.matchText = row.getColumn(0).getString();
        }
    });
    return chats;
}

Conversation Store::load(Id id) {
    std::optional<Conversation> chat;
    file_->use(Read, [&](Database& database) { chat = readChat(database, id); });
    if (!chat) throw Error("This chat is no longer in the history.");
    return std::move(*chat);
}

bool Store::save(const Changes& changes, const std::optional<Draft>& draft) {
    const Id chat = changes.header.id;
    bool known = false;
    file_->use(Write, [&](Database& database) {
        known = changes.isWhole || prepare(database, "SELECT 1 FROM chats WHERE id = ?", chat).executeStep();
        if (!known) return;
        writeHeader(database, changes.header);
        for (const Message& message : changes.removed) removeMessage(database, chat, message);
        for (const Message& message : changes.written) {
            writeMessage(database, chat, message);
            // Another running copy may have deleted the chat that the user is still writing in.
            if (message.role == Role::User)
                execute(database, "UPDATE chats SET deleted = NULL WHERE id = ?", chat);
        }
        if (changes.header.leaf == 0 &&
            !prepare(database, "SELECT 1 FROM messages WHERE chat = ?", chat).executeStep())
            eraseChat(database, chat);
        if (draft) writeDraft(database, *draft);
    });
    return known;
}

void Store::add(std::span<const Conversation> chats) {
    file_->use(Write, [&](Database& database) {
        for (const Conversation& chat : chats) writeChat(database, chat);
    });
}

void Store::rename(Id id, const std::string& title) {
    file_->use(Write, [&](Database& database) {
        if (execute(database, "UPDATE chats SET title = ? WHERE id = ?", title, id) > 0)
            indexWords(database, id, title);
    });
}

void Store::setDeleted(Id id, bool deleted) {
    file_->use(Write, [&](Database& database) {
        execute(database, "UPDATE chats SET deleted = nullif(?, 0) WHERE id = ?", deleted ? timeNow() : 0,
                id);
    });
    if (deleted) deletedHere_.insert(id);
}

void Store::eraseDeleted() {
    file_->use(Write, [&](Database& database) {
        std::vector<Id> doomed;
        for (SQLite::Statement rows(database, "SELECT id, deleted FROM chats WHERE deleted NOT NULL");
             rows.executeStep();) {
            const Id id = rows.getColumn(0).getInt64();
            if (deletedHere_.contains(id) || rows.getColumn(1).getInt64() < timeNow() - day)
                doomed.push_back(id);
        }
        for (const Id id : doomed) eraseChat(database, id);
        // Until its parts are merged, the index still lists the words of what was erased.
        if (!doomed.empty()) database.exec("INSERT INTO words (words) VALUES ('optimize')");
    });
    deletedHere_.clear();
}

std::map<std::string, Settings> Store::presets() {
    std::map<std::string, Settings> presets;
    file_->use(Read, [&](Database& database) {
        for (SQLite::Statement rows(database, "SELECT name, settings FROM presets"); rows.executeStep();) {
            const std::string name = rows.getColumn(0).getString();
            presets[name] =
                readSettings(Field::parse(rows.getColumn(1).getString(), message("The preset \"{}\"", name)));
        }
    });
    return presets;
}

void Store::setPreset(const std::string& name, const std::optional<Settings>& settings) {
    file_->use(Write, [&](Database& database) {
        execute(database, "DELETE FROM presets WHERE name = ?", name);
        if (settings)
            execute(database, "INSERT INTO presets VALUES (?, ?)", name, dumpJson(toJson(*settings)));
    });
}

Draft Store::draft() {
    Draft draft;
    file_->use(Read, [&](Database& database) {
        SQLite::Statement row(database, "SELECT message FROM draft");
        if (row.executeStep())
            draft = readDraft(Field::parse(row.getColumn(0).getString(), message("The unsent message")));
    });
    return draft;
}

void Store::setDraft(const Draft& draft) {
    file_->use(Write, [&](Database& database) { writeDraft(database, draft); });
}

std::string Store::takeNotice() {
    return file_->takeNotice();
}

}  // namespace qs::chats
