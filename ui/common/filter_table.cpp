#include "common/filter_table.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>
#include <QTableView>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int cellPadding = 8;

QStringList cellsOf(const QAbstractItemModel& model, int row) {
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column) {
        cells << model.index(row, column).data().toString();
    }
    return cells;
}

class WordFilter : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

    void setWords(const QString& text) {
        words_ = text.simplified().split(u' ', Qt::SkipEmptyParts);
        // One layout change, where invalidateFilter() would signal each run of rows apart.
        invalidate();
    }

protected:
    bool filterAcceptsRow(int row, const QModelIndex&) const override {
        if (words_.isEmpty()) return true;
        const QString line = cellsOf(*sourceModel(), row).join(u'\t');
        return std::all_of(words_.begin(), words_.end(),
                           [&](const QString& word) { return line.contains(word, Qt::CaseInsensitive); });
    }

    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
        const QVariant key = left.data(SortRole);
        if (key.isValid()) return key.toDouble() < right.data(SortRole).toDouble();
        return naturalLess(left.data().toString(), right.data().toString());
    }

private:
    QStringList words_;
};

class CellPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& cell, const QModelIndex& index) const override {
        QStyleOptionViewItem option = cell;
        initStyleOption(&option, index);
        painter->save();
        if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, colour(Token::Selection));
        QRect bar = option.rect.adjusted(cellPadding, 3, 0, -3);
        bar.setLeft(bar.right() + 1 - qRound(bar.width() * index.data(BarRole).toDouble()));
        if (!bar.isEmpty()) painter->fillRect(bar, colour(Token::Bar));

        QRect line = option.rect.adjusted(cellPadding, 0, -cellPadding, 0);
        if (const QVariant swatch = index.data(SwatchRole); swatch.isValid()) {
            paintSwatch(*painter, line, swatch.value<QColor>());
            line.setLeft(line.left() + swatchWidth);
        }
        const QVariant ink = index.data(Qt::ForegroundRole);
        painter->setPen(ink.isValid() ? ink.value<QColor>() : colour(Token::Text));
        painter->setFont(option.font);
        painter->drawText(
            line, static_cast<int>(option.displayAlignment) | Qt::TextSingleLine,
            option.fontMetrics.elidedText(option.text.simplified(), Qt::ElideRight, line.width()));
        painter->restore();
    }
};

}  // namespace

FilterTable::FilterTable(QAbstractItemModel* model, const QString& accessibleName, const QList<int>& widths)
    : filter_(new QLineEdit), count_(makeLabel({}, "muted")), view_(new QTableView) {
    auto* words = new WordFilter(this);
    rows_ = words;
    rows_->setSourceModel(model);

    filter_->setAccessibleName(tr("Filter: %1").arg(accessibleName));
    filter_->setClearButtonEnabled(true);
    connect(filter_, &QLineEdit::textChanged, this, [this, words](const QString& text) {
        words->setWords(text);
        showCount();
        announceCurrentRow();
    });
    connect(rows_, &QAbstractItemModel::modelReset, this, &FilterTable::showCount);

    view_->setAccessibleName(accessibleName);
    view_->setModel(rows_);
    view_->setItemDelegate(new CellPainter(this));
    view_->setShowGrid(false);
    view_->setTabKeyNavigation(false);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &FilterTable::announceCurrentRow);

    // Rows start in the file's order, and a third click on a heading returns to it.
    QHeaderView* header = view_->horizontalHeader();
    header->setHighlightSections(false);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorClearable(true);
    view_->setSortingEnabled(true);
    const int digit = fontMetrics().horizontalAdvance(u'0');
    for (int column = 0; column < widths.size(); ++column) {
        if (widths[column] == 0) {
            header->setSectionResizeMode(column, QHeaderView::Stretch);
        } else {
            header->resizeSection(column, widths[column] * digit + 2 * cellPadding);
        }
    }

    QAction* copy = view_->addAction(tr("&Copy"), QKeySequence::Copy, this, &FilterTable::copySelection);
    copy->setShortcutContext(Qt::WidgetShortcut);
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);

    QHBoxLayout* top = makeRow();
    top->addWidget(filter_, 1);
    top->addWidget(count_);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->addLayout(top);
    column->addWidget(view_, 1);
    setFocusProxy(view_);
    showCount();
}

void FilterTable::setPlaceholder(const QString& text) {
    filter_->setPlaceholderText(text);
}

void FilterTable::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void FilterTable::selectFirstRow() {
    view_->selectRow(0);
}

void FilterTable::announceCurrentRow() {
    emit currentRowChanged(rows_->mapToSource(view_->currentIndex()).row());
}

void FilterTable::copySelection() const {
    QStringList lines;
    for (int row = 0; row < rows_->rowCount(); ++row) {
        if (view_->selectionModel()->isRowSelected(row)) lines << cellsOf(*rows_, row).join(u'\t');
    }
    if (!lines.isEmpty()) QGuiApplication::clipboard()->setText(lines.join(u'\n'));
}

void FilterTable::showCount() {
    const int shown = rows_->rowCount();
    const int all = rows_->sourceModel()->rowCount();
    count_->setText(shown == 0 ? tr("No matches") : tr("%1 of %2").arg(numberText(shown), numberText(all)));
    count_->setVisible(!filter_->text().isEmpty());
}

}  // namespace qs::ui
