#include "compare/tensors/text_rows.h"

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {

TextRows::TextRows(QList<TableColumn> columns, std::vector<Row> rows)
    : columns_(std::move(columns)), rows_(std::move(rows)) {
    rows_.resize(std::min(rows_.size(), mostTableRows));
}

TextRows::Cell TextRows::figure(double value) {
    return {valueText(value), value};
}

QVariant TextRows::detail(int row, int column, int role) const {
    const Cell& cell = rows_[row][column];
    if (role == Qt::ToolTipRole && !cell.warning.isEmpty()) return plainToolTip(cell.warning);
    if (role == Qt::ToolTipRole && !isNumeric(column)) return plainToolTip(cell.text);
    if (role == Qt::ForegroundRole && !cell.warning.isEmpty()) return colour(Token::Warning);
    if (role == Qt::ForegroundRole && cell.muted) return colour(Token::Muted);
    if (role == BarRole && cell.bar >= 0) return std::min(cell.bar, 1.0);
    return {};
}

bool TextRows::holds(int row, const QString& word) const {
    for (int column = 0; column < columns_.size(); ++column) {
        if (!isNumeric(column) && text(row, column).contains(word, Qt::CaseInsensitive)) return true;
    }
    return false;
}

}  // namespace qs::ui
