#pragma once

#include <QAbstractTableModel>
#include <unordered_set>

#include "common/table_order.h"

namespace qs::ui {

/// Shows TableRows in a TableOrder. Its own rows are called lines: each is a row or a group's heading.
class TableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    explicit TableModel(QList<TableColumn> columns);

    const QList<TableColumn>& columns() const { return columns_; }
    /// May be null.
    const TableRowsPtr& rows() const { return rows_; }
    const TableOrder& order() const { return order_; }
    /// Other rows, with every group open.
    void reset(TableRowsPtr rows, TableOrder order);
    /// The same rows, with newer cells.
    void setCells(TableRowsPtr rows);
    void setOrder(TableOrder order);

    bool isHeading(int line) const { return lines_[line] < 0; }
    bool isCollapsed(int line) const { return isHeading(line) && collapsed_.contains(groupAt(line).key); }
    /// The line's row, or those under its heading.
    std::span<const int> rowsAt(int line) const;
    /// -1 if the row is filtered out or in a collapsed group.
    int lineOf(int row) const;
    void setCollapsed(int line, bool collapsed);
    void setAllCollapsed(bool collapsed);
    void expandGroupOf(int row);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    /// Lines now stand for other rows.
    void linesChanged();

private:
    const TableOrder::Group& groupAt(int line) const { return order_.groups[~lines_[line]]; }
    std::vector<int> linesOf(const TableOrder& order) const;
    void show(TableOrder order);
    void announceCells();

    QList<TableColumn> columns_;
    TableRowsPtr rows_;
    TableOrder order_;
    std::unordered_set<int64_t> collapsed_;
    std::vector<int> lines_;  ///< A row, or the complement of a group's index.
};

}  // namespace qs::ui
