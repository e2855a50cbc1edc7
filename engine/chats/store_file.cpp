#include "chats/store_file.h"

#include <fmt/chrono.h>
#include <sqlite3.h>

#include <csignal>
#include <set>
#include <utility>

#include "base/append_file.h"
#include "base/clock.h"
#include "chats/schema.h"
#include "chats/tables.h"

namespace qs::chats {
namespace {

namespace fs = std::filesystem;

constexpr int longestWaitMilliseconds = 20'000;

int kindOf(const SQLite::Exception& error) {
    return error.getErrorCode() & 0xFF;
}

bool isDamage(const SQLite::Exception& error) {
    return kindOf(error) == SQLITE_CORRUPT || kindOf(error) == SQLITE_NOTADB;
}

/// Runs a read of a damaged file for as long as that goes well.
void readWhatIsLeft(const std::function<void()>& read) {
    try {
        read();
    } catch (const std::runtime_error&) {
        return;
    }
}

/// Gives the number of chats that were copied.
int salvage(const fs::path& damaged, SQLite::Database& fresh) {
    SQLite::Database old(damaged.string(), SQLite::OPEN_READONLY);
    // Without this, a file that is shorter than its header says cannot be read at all.
    old.tryExec("PRAGMA writable_schema = ON");
    std::set<Id> ids;
    for (const char* sql : {"SELECT id FROM chats WHERE deleted IS NULL ORDER BY id",
                            "SELECT id FROM chats WHERE deleted IS NULL ORDER BY id DESC"}) {
        readWhatIsLeft([&] {
            for (SQLite::Statement rows(old, sql); rows.executeStep();)
                ids.insert(rows.getColumn(0).getInt64());
        });
    }
    std::vector<std::pair<std::string, std::string>> presets;
    readWhatIsLeft([&] {
        for (SQLite::Statement rows(old, "SELECT name, settings FROM presets"); rows.executeStep();)
            presets.emplace_back(rows.getColumn(0).getString(), rows.getColumn(1).getString());
    });

    Transaction transaction(fresh, Transaction::Write);
    for (const auto& [name, settings] : presets)
        execute(fresh, "INSERT OR IGNORE INTO presets VALUES (?, ?)", name, settings);
    int copied = 0;
    for (const Id id : ids) {
        std::optional<Conversation> chat;
        readWhatIsLeft([&] { chat = readChat(old, id); });
        if (!chat) continue;
        writeChat(fresh, *chat);
        ++copied;
    }
    transaction.commit();
    return copied;
}

}  // namespace

void StoreFile::use(Transaction::Kind kind, const std::function<void(SQLite::Database&)>& work) {
    try {
        try {
            return attempt(kind, work);
        } catch (const SQLite::Exception& error) {
            if (!isDamage(error) && !hasMoved()) throw;
        }
        if (!hasMoved()) setAside();
        attempt(kind, work);
    } catch (const SQLite::Exception& error) {
        fail(error);
    }
}

std::string StoreFile::takeNotice() {
    return std::exchange(notice_, {});
}

void StoreFile::attempt(Transaction::Kind kind, const std::function<void(SQLite::Database&)>& work) {
    if (!database_ || hasMoved()) open();
    // A rollback journal, as a write-ahead log cannot even be read on a full disk.
    database_->exec("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    migrate(*database_);
    Transaction transaction(*database_, kind);
    work(*database_);
    transaction.commit();
}

/// Whether another running copy has set the file aside, or the user has moved it.
bool StoreFile::hasMoved() const {
    int moved = 0;
    if (database_) sqlite3_file_control(database_->getHandle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

void StoreFile::open() {
    database_.reset();
    makeFolders(path_.parent_path());
    std::signal(SIGXFSZ, SIG_IGN);  // Passing a limit on file size is then an error that we can report.
    std::error_code unknown;
    const bool isNew = !fs::exists(path_, unknown);
    database_ = std::make_unique<SQLite::Database>(
        path_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, longestWaitMilliseconds);
    if (isNew) fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write, unknown);
}

void StoreFile::setAside() {
    database_.reset();
    fs::path aside = path_;
    aside.replace_extension(
        fmt::format("damaged-{:%Y-%m-%d}-{:x}.sqlite", localTime(), newId() & 0xFFFFFFFF));
    std::error_code failure;
    fs::rename(path_, aside, failure);
    if (failure)
        throw Error("The chat history in {} is damaged, and cannot be moved: {}.", path_.string(),
                    failure.message());

    notice_ = message("The chat history was damaged. It is kept as {}.", aside.string());
    attempt(Transaction::Read, [](SQLite::Database&) {});
    notice_ += ' ' + message("Chats recovered from it: {}.", salvage(aside, *database_));
}

void StoreFile::fail(const SQLite::Exception& error) const {
    if (kindOf(error) == SQLITE_FULL)
        throw Error("The disk that holds {} is full. Free some space and try again.",
                    path_.parent_path().string());
    if (kindOf(error) == SQLITE_BUSY)
        throw Error("Another program is holding {}. Close it and try again.", path_.string());
    throw Error(
        "The chat history in {} cannot be used: {}. Check that the disk has room and can be written to.",
        path_.string(), error.what());
}

}  // namespace qs::chats
