#pragma once

#include "common/table_rows.h"

namespace qs::ui {

/// Rows whose cells are worked out ahead. A column is numeric if it aligns right.
class TextRows : public TableRows {
public:
    struct Cell {
        QString text;
        double number = NAN;
        QString warning = {};  ///< Why something is missing or odd.
        double bar = NAN;      ///< From 0 to 1.
        bool muted = false;
    };
    using Row = std::vector<Cell>;

    TextRows(QList<TableColumn> columns, std::vector<Row> rows);

    /// A cell for a figure, to three significant digits.
    static Cell figure(double value);

    int count() const override { return static_cast<int>(rows_.size()); }
    QString text(int row, int column) const override { return rows_[row][column].text; }
    bool isNumeric(int column) const override { return columns_[column].alignsRight; }
    double number(int row, int column) const override { return rows_[row][column].number; }
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;

private:
    QList<TableColumn> columns_;
    std::vector<Row> rows_;
};

}  // namespace qs::ui
