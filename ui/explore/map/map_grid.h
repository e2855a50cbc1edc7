#pragma once

#include <span>

#include "gguf/structure.h"

namespace qs::ui {

/// Which tensors go in which cell of the precision map. Only filled cells are kept, so any file costs memory
/// in step with its tensors. Ranges are half open.
class MapGrid {
public:
    struct Cell {
        int line;
        int column;  ///< Within its band.
        int first;   ///< Into the tensors in the map's order.
        int end;
    };
    struct Line {
        int band;
        int firstCell;
        int endCell;
    };
    /// A stack, or as many of its layers as go side by side. The tensors outside the layers come last.
    struct Band {
        int stack;        ///< -1 outside the layers.
        int firstColumn;  ///< Into Stack::layers.
        int columns;
        int firstLine;
        int endLine;
    };

    MapGrid() = default;
    explicit MapGrid(const gguf::Structure& structure);
    /// Sets how many of the tensors outside the layers go on a line.
    void wrapLoose(int columns);

    const std::vector<Band>& bands() const { return bands_; }
    const std::vector<Line>& lines() const { return lines_; }
    const Cell& cellOf(int tensor) const { return cells_[cellIndices_[tensor]]; }
    std::span<const Cell> cellsOf(int line) const;
    std::span<const int> tensorsOf(const Cell& cell) const;
    int firstTensorOf(int line) const { return tensorsOf(cellsOf(line).front()).front(); }
    /// The line's cell that is closest to a column.
    const Cell& nearest(int line, int column) const;

    /// The tensors of the lines and columns from the first to the last, inclusive.
    std::vector<int> tensorsIn(int firstLine, int lastLine, int firstColumn, int lastColumn) const;
    /// The rectangle between two tensors of a band; across bands, all that lies between them.
    std::vector<int> between(int from, int to) const;

private:
    std::vector<int> order_;
    std::vector<int> cellIndices_;
    std::vector<Cell> cells_;
    std::vector<Line> lines_;
    std::vector<Band> bands_;
};

}  // namespace qs::ui
