#include "common/table_order.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "common/texts.h"

namespace qs::ui {
namespace {

/// Stable. Each item's key is worked out once.
template <class Item, class KeyOf, class Less>
void sortBy(std::vector<Item>& items, KeyOf keyOf, Less less, const Progress& progress) {
    std::vector<std::pair<std::invoke_result_t<KeyOf, Item>, Item>> keyed;
    keyed.reserve(items.size());
    for (const Item& item : items) {
        progress.throwIfCancelled();
        keyed.emplace_back(keyOf(item), item);
    }
    std::stable_sort(keyed.begin(), keyed.end(), [&](const auto& left, const auto& right) {
        progress.throwIfCancelled();
        return less(left.first, right.first);
    });
    for (size_t place = 0; place < items.size(); ++place) items[place] = keyed[place].second;
}

bool sortsByNumber(const TableRows& rows, const TableQuery& query) {
    return query.sortColumn >= 0 && rows.isNumeric(query.sortColumn);
}

auto numberOrder(bool descending) {
    return [descending](double left, double right) {
        if (std::isnan(right)) return !std::isnan(left);
        return descending ? left > right : left < right;
    };
}

std::vector<int> filtered(const TableRows& rows, const QString& filter, const Progress& progress) {
    const QStringList words = filter.simplified().split(u' ', Qt::SkipEmptyParts);
    std::vector<int> kept;
    if (words.isEmpty()) {
        kept.resize(rows.count());
        std::iota(kept.begin(), kept.end(), 0);
        return kept;
    }
    for (int row = 0; row < rows.count(); ++row) {
        progress.throwIfCancelled();
        const auto found = [&](const QString& word) { return rows.holds(row, word); };
        if (std::all_of(words.begin(), words.end(), found)) kept.push_back(row);
    }
    std::stable_partition(kept.begin(), kept.end(), [&](int row) { return rows.isNamed(row, filter); });
    return kept;
}

/// Keeps the order within each group. Under a sort by text, a group stands where its first row did.
TableOrder grouped(const TableRows& rows, const std::vector<int>& sorted, const TableQuery& query,
                   const Progress& progress) {
    std::vector<std::vector<int>> groups;
    std::unordered_map<int64_t, size_t> places;
    for (const int row : sorted) {
        const auto [place, isNew] = places.try_emplace(rows.groupKey(row), groups.size());
        if (isNew) groups.emplace_back();
        groups[place->second].push_back(row);
    }
    std::vector<size_t> sequence(groups.size());
    std::iota(sequence.begin(), sequence.end(), 0);
    const auto keyOf = [&](size_t group) { return rows.groupKey(groups[group].front()); };
    if (query.sortColumn < 0 || sortsByNumber(rows, query)) sortBy(sequence, keyOf, std::less(), progress);
    if (sortsByNumber(rows, query)) {
        const auto totalOf = [&](size_t group) { return rows.groupNumber(groups[group], query.sortColumn); };
        sortBy(sequence, totalOf, numberOrder(query.descending), progress);
    }
    TableOrder order;
    for (const size_t group : sequence) {
        order.groups.push_back({keyOf(group), order.rows.size(), groups[group].size()});
        order.rows.insert(order.rows.end(), groups[group].begin(), groups[group].end());
    }
    return order;
}

}  // namespace

TableOrder arrange(const TableRows& rows, const TableQuery& query, const Progress& progress) {
    std::vector<int> kept = filtered(rows, query.filter, progress);
    if (sortsByNumber(rows, query)) {
        const auto numberOf = [&](int row) { return rows.number(row, query.sortColumn); };
        sortBy(kept, numberOf, numberOrder(query.descending), progress);
    } else if (query.sortColumn >= 0) {
        const auto textOf = [&](int row) { return rows.text(row, query.sortColumn); };
        const auto less = [&](const QString& left, const QString& right) {
            if (left.isEmpty() || right.isEmpty()) return !left.isEmpty();
            return query.descending ? naturalLess(right, left) : naturalLess(left, right);
        };
        sortBy(kept, textOf, less, progress);
    }
    return query.grouped ? grouped(rows, kept, query, progress) : TableOrder{std::move(kept), {}};
}

}  // namespace qs::ui
