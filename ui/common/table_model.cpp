#include "common/table_model.h"

#include "common/theme.h"

namespace qs::ui {
namespace {

QVariant alignmentOf(const TableColumn& column) {
    return static_cast<int>(Qt::AlignVCenter | (column.alignsRight ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

TableModel::TableModel(QList<TableColumn> columns) : columns_(std::move(columns)) {}

void TableModel::reset(TableRowsPtr rows, TableOrder order) {
    beginResetModel();
    rows_ = std::move(rows);
    order_ = std::move(order);
    collapsed_.clear();
    lines_ = linesOf(order_);
    endResetModel();
    emit linesChanged();
}

void TableModel::setCells(TableRowsPtr rows) {
    rows_ = std::move(rows);
    announceCells();
}

void TableModel::setOrder(TableOrder order) {
    if (order != order_) show(std::move(order));
}

std::span<const int> TableModel::rowsAt(int line) const {
    return isHeading(line) ? order_.members(groupAt(line)) : std::span(&lines_[line], 1);
}

int TableModel::lineOf(int row) const {
    const auto line = std::find(lines_.begin(), lines_.end(), row);
    return row < 0 || line == lines_.end() ? -1 : static_cast<int>(line - lines_.begin());
}

void TableModel::setCollapsed(int line, bool collapsed) {
    const int64_t key = groupAt(line).key;
    if (collapsed ? collapsed_.insert(key).second : collapsed_.erase(key) > 0) show(order_);
}

void TableModel::setAllCollapsed(bool collapsed) {
    collapsed_.clear();
    if (collapsed) {
        for (const TableOrder::Group& group : order_.groups) collapsed_.insert(group.key);
    }
    show(order_);
}

void TableModel::expandGroupOf(int row) {
    if (row >= 0 && collapsed_.erase(rows_->groupKey(row)) > 0) show(order_);
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(lines_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const int line = index.row();
    const int column = index.column();
    if (role == Qt::TextAlignmentRole) return alignmentOf(columns_[column]);
    if (isHeading(line)) {
        if (role == Qt::AccessibleDescriptionRole)
            return isCollapsed(line) ? tr("Collapsed group") : tr("Expanded group");
        return role == Qt::DisplayRole ? rows_->groupText(rowsAt(line), column) : QVariant();
    }
    if (role == Qt::DisplayRole) return rows_->text(lines_[line], column);
    if (role == Qt::FontRole) return columns_[column].fixedFont ? fixedFont() : QVariant();
    return rows_->detail(lines_[line], column, role == Qt::AccessibleDescriptionRole ? WarningRole : role);
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columns_.size()) return {};
    const TableColumn& column = columns_[section];
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    if (role == Qt::ToolTipRole) return column.tip;
    return role == Qt::DisplayRole ? column.title : QVariant();
}

std::vector<int> TableModel::linesOf(const TableOrder& order) const {
    if (order.groups.empty()) return order.rows;
    std::vector<int> lines;
    for (size_t index = 0; index < order.groups.size(); ++index) {
        lines.push_back(~static_cast<int>(index));
        if (collapsed_.contains(order.groups[index].key)) continue;
        const std::span<const int> members = order.members(order.groups[index]);
        lines.insert(lines.end(), members.begin(), members.end());
    }
    return lines;
}

void TableModel::show(TableOrder order) {
    std::vector<int> lines = linesOf(order);
    // A reset would end a drag or a tooltip, and a mere new order needs none.
    const bool resized = lines.size() != lines_.size();
    if (resized) beginResetModel();
    order_ = std::move(order);
    lines_ = std::move(lines);
    resized ? endResetModel() : announceCells();
    emit linesChanged();
}

void TableModel::announceCells() {
    if (!lines_.empty()) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

}  // namespace qs::ui
