#pragma once

#include <QItemSelectionModel>
#include <vector>

namespace qs::ui {

class TableModel;

/// The selected rows of a table. They stay selected while filtered out, sorted or collapsed; Qt's selection
/// of lines only mirrors those on show.
class TableSelection : public QItemSelectionModel {
    Q_OBJECT
public:
    explicit TableSelection(TableModel& model);

    /// Or -1.
    int currentRow() const { return current_; }
    /// In ascending order.
    std::vector<int> rows() const;
    bool holds(int row) const { return row < std::ssize(selected_) && selected_[row] != 0; }
    void setRows(int current, const std::vector<int>& rows);
    /// Brings Qt's selection into line. `placeCursor` moves the view's cursor, which may select what it
    /// likes.
    void mirror(const std::function<void()>& placeCursor);
    /// Makes sure of one line, in a selection too scattered to be mirrored whole.
    void mirrorLine(int line);

    using QItemSelectionModel::select;
    void select(const QItemSelection& lines, SelectionFlags command) override;

signals:
    void chosenByUser();

private:
    void mark(const QItemSelection& lines, bool selected);

    TableModel& model_;
    int current_ = -1;
    std::vector<char> selected_;
    bool mirroring_ = false;
};

}  // namespace qs::ui
