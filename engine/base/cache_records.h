#pragma once

// Cached arrays of plain structs; see cache_files.h.

#include <cstring>
#include <span>
#include <vector>

#include "base/cache_files.h"

namespace qs {

template <class Record>
std::vector<Record> readRecords(std::string_view kind, const std::string& identity) {
    const std::string bytes = readCached(kind, identity).value_or("");
    std::vector<Record> records(bytes.size() / sizeof(Record));
    if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
    return records;
}

template <class Record>
void writeRecords(std::string_view kind, const std::string& identity, std::span<const Record> records) {
    writeCached(kind, identity, {reinterpret_cast<const char*>(records.data()), records.size_bytes()});
}

}  // namespace qs
