#include "quantize/importance_tally.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <ranges>

#include "base/arithmetic.h"

namespace qs::quantize {
namespace {

using Row = cpu::InputWatcher::Row;

constexpr int taskColumns = 256;

/// Sums the rows by themselves first, as single squares would be lost in a large total. False if a total is
/// then not finite.
bool addSquares(std::span<const Row> rows, int firstColumn, std::span<float> totals) {
    std::array<float, taskColumns> sums = {};
    for (const Row& row : rows) {
        const float* values = row.values + firstColumn;
        for (size_t column = 0; column < totals.size(); ++column)
            sums[column] += values[column] * values[column];
    }
    for (size_t column = 0; column < totals.size(); ++column) totals[column] += sums[column];
    return std::ranges::all_of(totals, [](float total) { return std::isfinite(total); });
}

}  // namespace

void ImportanceTally::see(const graph::Weight& weight, int matrices, std::span<const Row> rows, Team& team) {
    if (!model_.find(weight.name)) return;
    InputSums& sums = importance_.tensors[weight.name];
    sums.squares.resize(static_cast<size_t>(weight.columns) * matrices);
    sums.counts.resize(matrices);

    std::vector<std::span<const Row>> groups;
    for (const auto group : rows | std::views::chunk_by([](Row a, Row b) { return a.matrix == b.matrix; })) {
        groups.emplace_back(group);
        sums.counts[group.front().matrix] += static_cast<float>(group.size());
    }
    const int tasksPerGroup = divideUp(weight.columns, taskColumns);
    std::atomic<bool> finite = true;
    team.share(static_cast<int>(groups.size()) * tasksPerGroup, [&](int task, int) {
        const std::span<const Row> group = groups[task / tasksPerGroup];
        const int first = task % tasksPerGroup * taskColumns;
        const size_t at = static_cast<size_t>(group.front().matrix) * weight.columns + first;
        const size_t columns = std::min(taskColumns, weight.columns - first);
        if (!addSquares(group, first, std::span(sums.squares).subspan(at, columns))) finite = false;
    });
    if (finite) return;
    throw Error(
        "The inputs of {} are NaN or infinite, so the model is damaged or its numbers overflow. Check its "
        "health, or convert it again as BF16.",
        weight.name);
}

}  // namespace qs::quantize
