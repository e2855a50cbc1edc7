#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

namespace qs::chats {

/// Rolls back unless committed.
class Transaction {
public:
    /// A writer takes its lock first, as two readers that both begin to write cannot wait for each other.
    enum Kind : uint8_t { Read, Write };

    Transaction(SQLite::Database& database, Kind kind) : database_(database) {
        database.exec(kind == Write ? "BEGIN IMMEDIATE" : "BEGIN");
    }
    ~Transaction() {
        if (!committed_) database_.tryExec("ROLLBACK");
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    void commit() {
        database_.exec("COMMIT");
        committed_ = true;
    }

private:
    SQLite::Database& database_;
    bool committed_ = false;
};

template <class... Values>
SQLite::Statement prepare(const SQLite::Database& database, const char* sql, const Values&... values) {
    SQLite::Statement statement(database, sql);
    if constexpr (sizeof...(Values) > 0) SQLite::bind(statement, values...);
    return statement;
}

/// Gives the number of rows that it changed.
template <class... Values>
int execute(const SQLite::Database& database, const char* sql, const Values&... values) {
    return prepare(database, sql, values...).exec();
}

}  // namespace qs::chats
