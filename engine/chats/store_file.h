#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "chats/transaction.h"

namespace qs::chats {

/// The database on disk, which other running copies may use too. It is opened, and made, when first needed.
class StoreFile {
public:
    explicit StoreFile(std::filesystem::path path) : path_(std::move(path)) {}

    /// Runs `work` in one transaction, which is on the disk when this returns. Throws an Error that names the
    /// cause. If the file proves damaged, it is set aside and `work` runs again on what could be saved of it.
    void use(Transaction::Kind kind, const std::function<void(SQLite::Database&)>& work);

    /// What the user must be told, once.
    std::string takeNotice();

private:
    void attempt(Transaction::Kind kind, const std::function<void(SQLite::Database&)>& work);
    bool hasMoved() const;
    void open();
    void setAside();
    [[noreturn]] void fail(const SQLite::Exception& error) const;

    std::filesystem::path path_;
    std::unique_ptr<SQLite::Database> database_;
    std::string notice_;
};

}  // namespace qs::chats
