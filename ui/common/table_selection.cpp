#include "common/table_selection.h"

#include "common/table_model.h"

namespace qs::ui {
namespace {

/// Qt's cost grows with the square of a selection's runs. Rows past these are still selected, and drawn so.
constexpr qsizetype mostMirroredRuns = 200;

}  // namespace

TableSelection::TableSelection(TableModel& model) : QItemSelectionModel(&model, &model), model_(model) {}

std::vector<int> TableSelection::rows() const {
    std::vector<int> rows;
    for (size_t row = 0; row < selected_.size(); ++row) {
        if (selected_[row] != 0) rows.push_back(static_cast<int>(row));
    }
    return rows;
}

void TableSelection::setRows(int current, const std::vector<int>& rows) {
    current_ = current;
    selected_.assign(model_.rows() ? model_.rows()->count() : 0, 0);
    for (const int row : rows) selected_[row] = 1;
}

void TableSelection::mirror(const std::function<void()>& placeCursor) {
    const auto isWhole = [&](int line) {
        const std::span<const int> rows = model_.rowsAt(line);
        return std::all_of(rows.begin(), rows.end(), [&](int row) { return holds(row); });
    };
    QItemSelection runs;
    const int lines = model_.rowCount();
    for (int line = 0; line < lines && runs.size() < mostMirroredRuns; ++line) {
        const int first = line;
        while (line < lines && isWhole(line)) ++line;
        if (line > first)
            runs.select(model_.index(first, 0), model_.index(line - 1, model_.columnCount() - 1));
    }
    mirroring_ = true;
    reset();
    placeCursor();
    QItemSelectionModel::select(runs, ClearAndSelect);
    mirroring_ = false;
}

void TableSelection::mirrorLine(int line) {
    if (line < 0 || model_.isHeading(line) || !holds(model_.rowsAt(line).front())) return;
    const QModelIndex cell = model_.index(line, 0);
    if (!isSelected(cell)) QItemSelectionModel::select(QItemSelection(cell, cell), Select | Rows);
}

void TableSelection::select(const QItemSelection& lines, SelectionFlags command) {
    // Qt clears with an empty selection when the model is reset, and on a click below the last line.
    if (mirroring_ || lines.isEmpty()) return;
    QItemSelection widened;
    for (const QItemSelectionRange& range : lines) {
        int last = range.bottom();
        if (model_.isHeading(range.top()) && model_.isHeading(last) && !model_.isCollapsed(last))
            last += static_cast<int>(model_.rowsAt(last).size());
        widened.select(model_.index(range.top(), 0), model_.index(last, model_.columnCount() - 1));
    }
    if (command & Clear) {
        setRows(current_, {});
    } else {
        mark(selection(), false);
    }
    QItemSelectionModel::select(widened, command);
    mark(selection(), true);

    const int cursorLine = currentIndex().isValid() ? currentIndex().row() : widened.front().top();
    const std::span<const int> atCursor = model_.rowsAt(cursorLine);
    const bool staysInGroup = std::find(atCursor.begin(), atCursor.end(), current_) != atCursor.end();
    if (!staysInGroup) current_ = atCursor.front();
    emit chosenByUser();
}

void TableSelection::mark(const QItemSelection& lines, bool selected) {
    for (const QItemSelectionRange& range : lines) {
        for (int line = range.top(), last = range.bottom(); line <= last; ++line) {
            if (model_.isHeading(line) && !model_.isCollapsed(line)) continue;
            for (const int row : model_.rowsAt(line)) selected_[row] = selected ? 1 : 0;
        }
    }
}

}  // namespace qs::ui
