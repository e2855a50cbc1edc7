#include "explore/map/map_grid.h"

#include <algorithm>
#include <tuple>

#include "base/arithmetic.h"

namespace qs::ui {
namespace {

/// More layers than this wrap, so that the map never scrolls sideways.
constexpr int mostColumns = 136;

struct Spot {
    unsigned stack;  ///< Unsigned, which puts the -1 of those outside the layers last.
    int firstColumn;
    int row;
    int column;
    int tensor;

    auto key() const { return std::tie(stack, firstColumn, row, column, tensor); }
};

int bandWidth(const gguf::Stack& stack) {
    const auto layers = static_cast<int>(stack.layers.size());
    return divideUp(layers, divideUp(layers, mostColumns));
}

std::vector<Spot> sortedSpots(const gguf::Structure& structure) {
    std::vector<Spot> spots;
    spots.reserve(structure.places.size());
    for (const gguf::Place& place : structure.places) {
        const auto tensor = static_cast<int>(spots.size());
        const auto stack = static_cast<unsigned>(place.stack);
        if (place.stack < 0) {
            // Embeddings come first and the output last, as for a token.
            const int stage = place.part == gguf::Part::Embedding ? 0
                              : place.part == gguf::Part::Output  ? 2
                                                                  : 1;
            spots.push_back(
                {stack, 0, 0, stage * static_cast<int>(structure.places.size()) + tensor, tensor});
        } else {
            const int column = place.column % bandWidth(structure.stacks[stack]);
            spots.push_back({stack, place.column - column, place.row, column, tensor});
        }
    }
    std::sort(spots.begin(), spots.end(), [](const Spot& a, const Spot& b) { return a.key() < b.key(); });
    return spots;
}

}  // namespace

MapGrid::MapGrid(const gguf::Structure& structure) : cellIndices_(structure.places.size()) {
    const auto count = [](const auto& items) { return static_cast<int>(items.size()); };
    const std::vector<Spot> spots = sortedSpots(structure);
    const Spot* last = nullptr;
    for (const Spot& spot : spots) {
        const bool newBand = !last || spot.stack != last->stack || spot.firstColumn != last->firstColumn;
        const bool newLine = newBand || spot.row != last->row;
        if (newBand) {
            const auto stack = static_cast<int>(spot.stack);
            const int columns = stack < 0 ? 0 : bandWidth(structure.stacks[stack]);
            bands_.push_back({stack, spot.firstColumn, columns, count(lines_), 0});
        }
        if (newLine) lines_.push_back({count(bands_) - 1, count(cells_), 0});
        if (newLine || spot.column != last->column)
            cells_.push_back({count(lines_) - 1, spot.column, count(order_), 0});
        order_.push_back(spot.tensor);
        cellIndices_[spot.tensor] = count(cells_) - 1;
        cells_.back().end = count(order_);
        lines_.back().endCell = count(cells_);
        bands_.back().endLine = count(lines_);
        last = &spot;
    }
    wrapLoose(1);
}

void MapGrid::wrapLoose(int columns) {
    if (bands_.empty() || bands_.back().stack >= 0 || bands_.back().columns == columns) return;
    Band& band = bands_.back();
    const Line first = lines_[band.firstLine];
    lines_.resize(band.firstLine);
    for (int index = first.firstCell; index < std::ssize(cells_); ++index) {
        const int column = (index - first.firstCell) % columns;
        if (column == 0) lines_.push_back({first.band, index, 0});
        lines_.back().endCell = index + 1;
        cells_[index].line = static_cast<int>(lines_.size()) - 1;
        cells_[index].column = column;
    }
    band.columns = columns;
    band.endLine = static_cast<int>(lines_.size());
}

std::span<const MapGrid::Cell> MapGrid::cellsOf(int line) const {
    return {cells_.begin() + lines_[line].firstCell, cells_.begin() + lines_[line].endCell};
}

std::span<const int> MapGrid::tensorsOf(const Cell& cell) const {
    return {order_.begin() + cell.first, order_.begin() + cell.end};
}

const MapGrid::Cell& MapGrid::nearest(int line, int column) const {
    const std::span<const Cell> cells = cellsOf(line);
    return *std::min_element(cells.begin(), cells.end(), [&](const Cell& a, const Cell& b) {
        return std::abs(a.column - column) < std::abs(b.column - column);
    });
}

std::vector<int> MapGrid::tensorsIn(int firstLine, int lastLine, int firstColumn, int lastColumn) const {
    std::vector<int> tensors;
    for (int index = lines_[firstLine].firstCell; index < lines_[lastLine].endCell; ++index) {
        const Cell& cell = cells_[index];
        if (cell.column < firstColumn || cell.column > lastColumn) continue;
        tensors.insert(tensors.end(), order_.begin() + cell.first, order_.begin() + cell.end);
    }
    return tensors;
}

std::vector<int> MapGrid::between(int from, int to) const {
    const Cell& first = cells_[std::min(cellIndices_[from], cellIndices_[to])];
    const Cell& last = cells_[std::max(cellIndices_[from], cellIndices_[to])];
    const int band = lines_[first.line].band;
    if (band != lines_[last.line].band || bands_[band].stack < 0) {
        return {order_.begin() + first.first, order_.begin() + last.end};
    }
    return tensorsIn(first.line, last.line, std::min(first.column, last.column),
                     std::max(first.column, last.column));
}

}  // namespace qs::ui
