#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "common/table_rows.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QMenu;

namespace qs::ui {

class TableModel;
class TableSelection;
class TableView;

/// A sortable table under a filter box. It keeps the rows that hold every word typed, and copies as
/// tab-separated text. Filtering, sorting and copying run away from the UI thread. Rows go by their index in
/// the TableRows, wherever they are shown.
class FilterTable : public QWidget {
    Q_OBJECT
public:
    FilterTable(Jobs& jobs, const QString& accessibleName, const QList<TableColumn>& columns);

    /// Other rows, or null for none. Keeps the filter and the sort, and selects nothing.
    void setRows(TableRowsPtr rows);
    /// The same rows with newer cells. Keeps the selection and the scroll position.
    void updateRows(TableRowsPtr rows);
    /// For the filter box, and for the table when it has no rows at all.
    void setPlaceholders(const QString& filter, const QString& noRows);
    /// Adds a control beside the filter box.
    void addControl(QWidget* control);
    void setColumnShown(int column, bool shown);
    void setGrouped(bool grouped);
    void focusFilter();
    /// Clears the filter and the sort.
    void clearQuery();

    /// Those that pass the filter, in order, with those in collapsed groups.
    const std::vector<int>& shownRows() const;
    void copyShownRows();
    /// Or -1.
    int currentRow() const;
    /// In ascending order, with those that the filter hides.
    std::vector<int> selectedRows() const;
    /// Brings `current` into view, unless the filter hides it.
    void select(int current, const std::vector<int>& rows);

signals:
    /// By the user, and not by select().
    void selectionChanged();
    void rowActivated(int row);
    /// The rows' context menu is about to open, with Copy in it.
    void menuOpening(QMenu* menu);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Scroll : uint8_t { Stay, ToTop, ToCurrentRow };
    void rearrange(Scroll scroll);
    void showCount();
    void copy(std::vector<int> rows);
    void copySelection();
    void openRowMenu(const QPoint& place);
    void addColumnChoices(QMenu* menu);
    void addSortChoices(QMenu* menu);

    TableModel* model_;
    TableSelection* selection_;
    TableView* view_;
    QLineEdit* filter_;
    QLabel* count_;
    QHBoxLayout* controls_;
    QAction* copy_;
    QString noRows_;
    bool grouped_ = false;
    bool cellsAreNewer_ = false;  ///< Than those being arranged.
    JobLane arranging_;
    JobLane copying_;
};

}  // namespace qs::ui
