#pragma once

#include <vector>

#include "base/progress.h"
#include "common/table_rows.h"

namespace qs::ui {

/// What the user asks of a table.
struct TableQuery {
    QString filter;
    int sortColumn = -1;
    bool descending = false;
    bool grouped = false;

    bool changesNothing() const { return filter.trimmed().isEmpty() && sortColumn < 0 && !grouped; }
};

/// The rows that answer a query, in order.
struct TableOrder {
    struct Group {
        int64_t key = 0;
        size_t first = 0;  ///< Its place in `rows`.
        size_t size = 0;
        bool operator==(const Group&) const = default;
    };

    std::vector<int> rows;
    std::vector<Group> groups;

    std::span<const int> members(const Group& group) const { return {rows.data() + group.first, group.size}; }
    bool operator==(const TableOrder&) const = default;
};

TableOrder arrange(const TableRows& rows, const TableQuery& query, const Progress& progress = {});

}  // namespace qs::ui
