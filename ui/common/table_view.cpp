#include "common/table_view.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "common/table_model.h"
#include "common/table_selection.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int cellPadding = 8;
constexpr int iconSide = 11;
constexpr int iconWidth = iconSide + 5;
constexpr qsizetype longestCell = 300;

class CellPainter : public QStyledItemDelegate {
public:
    CellPainter(const TableModel& model, const TableSelection& selection, QObject* parent)
        : QStyledItemDelegate(parent), model_(model), selection_(selection) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& cell, const QModelIndex& index) const override {
        QStyleOptionViewItem option = cell;
        initStyleOption(&option, index);
        const bool heading = model_.isHeading(index.row());
        painter->save();
        if (heading ? option.state.testFlag(QStyle::State_Selected)
                    : selection_.holds(model_.rowsAt(index.row()).front())) {
            painter->fillRect(option.rect, colour(Token::Selection));
        } else if (heading) {
            painter->fillRect(option.rect.adjusted(0, 1, 0, 0), colour(Token::Raised));
        }
        if (index.column() == 0 && option.widget->hasFocus() &&
            selection_.currentIndex().row() == index.row())
            painter->fillRect(QRect(option.rect.topLeft(), QSize(2, cell.rect.height())),
                              colour(Token::Link));
        QRect bar = option.rect.adjusted(cellPadding, 3, 0, -3);
        bar.setLeft(bar.right() + 1 - qRound(bar.width() * index.data(BarRole).toDouble()));
        if (!bar.isEmpty()) painter->fillRect(bar, colour(Token::Bar));

        QRect line = option.rect.adjusted(cellPadding, 0, -cellPadding, 0);
        if (index.column() == 0 && !model_.order().groups.empty()) {
            if (heading) paintIcon(*painter, model_.isCollapsed(index.row()) ? closed_ : open_, line);
            line.setLeft(line.left() + iconWidth);
            option.font.setBold(heading);
        }
        if (const QVariant swatch = index.data(SwatchRole); swatch.isValid()) {
            paintSwatch(*painter, line, swatch.value<QColor>());
            line.setLeft(line.left() + swatchWidth);
        }
        if (const QString warning = index.data(WarningRole).toString(); !warning.isEmpty()) {
            painter->setPen(colour(Token::Warning));
            painter->setFont(cell.font);
            painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, warning);
            line.setRight(line.right() - cell.fontMetrics.horizontalAdvance(warning) - iconWidth);
            paintIcon(*painter, sign_, line.translated(line.width(), 0));
            line.setRight(line.right() - 4);
        }
        const QVariant ink = index.data(Qt::ForegroundRole);
        painter->setPen(ink.isValid() ? ink.value<QColor>() : colour(Token::Text));
        painter->setFont(option.font);
        const QString text = shortened(option.text, longestCell).simplified();
        painter->drawText(line, static_cast<int>(option.displayAlignment) | Qt::TextSingleLine,
                          painter->fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
        painter->restore();
    }

private:
    static void paintIcon(QPainter& painter, const QIcon& icon, const QRect& line) {
        icon.paint(&painter, line.left(), line.top() + (line.height() - iconSide + 1) / 2, iconSide,
                   iconSide);
    }

    const TableModel& model_;
    const TableSelection& selection_;
    QIcon open_ = themedIcon(u"chevron-down"_qs);
    QIcon closed_ = themedIcon(u"chevron-right"_qs);
    QIcon sign_ = themedIcon(u"exclamation-triangle"_qs, Token::Warning);
};

}  // namespace

TableView::TableView(TableModel& model, TableSelection& selection) : model_(model), selection_(selection) {
    setModel(&model);
    // The headings keep the idle selection that came with the model: they would walk every selected line
    // to paint themselves.
    QItemSelectionModel* idle = selectionModel();
    setSelectionModel(&selection);
    horizontalHeader()->setSelectionModel(idle);
    verticalHeader()->setSelectionModel(idle);

    setItemDelegate(new CellPainter(model, selection, this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);

    // Rows start in their own order, and a third click on a heading returns to it.
    QHeaderView* header = horizontalHeader();
    header->setHighlightSections(false);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    for (int column = 0; column < model.columnCount(); ++column) {
        setColumnWidth(column, widthOf(column));
        setColumnHidden(column, model.columns()[column].hidden);
    }
    connect(&model, &TableModel::linesChanged, this, &TableView::showSelection);
    connect(&selection, &TableSelection::chosenByUser, viewport(), qOverload<>(&QWidget::update));
    connect(&selection, &TableSelection::currentRowChanged, viewport(), qOverload<>(&QWidget::update));
}

void TableView::setEmptyText(const QString& text) {
    emptyText_ = text;
    viewport()->update();
}

void TableView::setColumnShown(int column, bool shown) {
    setColumnHidden(column, !shown);
    shareSpareWidth();
}

void TableView::showSelection() {
    const int line = headingInHand_ >= 0 ? headingInHand_ : model_.lineOf(selection_.currentRow());
    setAutoScroll(false);
    selection_.mirror([&] { setCurrentIndex(model_.index(line, 0)); });
    setAutoScroll(true);
    viewport()->update();
}

void TableView::scrollToCurrentRow() {
    scrollsWhenShown_ = !isVisible();
    const int line = model_.lineOf(selection_.currentRow());
    if (line < 0 || scrollsWhenShown_) return;
    executeDelayedItemsLayout();
    const int top = rowViewportPosition(line);
    if (top >= 0 && top + rowHeight(line) <= viewport()->height()) return;
    verticalScrollBar()->setValue((line - viewport()->height() / rowHeight(line) / 2) * rowHeight(line));
}

void TableView::keyPressEvent(QKeyEvent* event) {
    const int line = currentIndex().row();
    const int key = event->key();
    if (line >= 0 && (key == Qt::Key_Return || key == Qt::Key_Enter)) return activate(line);
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        if (line >= 0 && model_.isHeading(line)) return setCollapsed(line, key == Qt::Key_Left);
        return horizontalScrollBar()->triggerAction(key == Qt::Key_Left ? QScrollBar::SliderSingleStepSub
                                                                        : QScrollBar::SliderSingleStepAdd);
    }
    if (key == Qt::Key_Home || key == Qt::Key_End) {
        // Whole rows are selected, so these go to the first and last line, not column.
        const int target = key == Qt::Key_Home ? 0 : model_.rowCount() - 1;
        const bool extends = line >= 0 && event->modifiers().testFlag(Qt::ShiftModifier);
        if (!extends)
            return selection_.setCurrentIndex(model_.index(target, 0), TableSelection::ClearAndSelect);
        selection_.setCurrentIndex(model_.index(target, 0), TableSelection::NoUpdate);
        return selection_.select({model_.index(line, 0), currentIndex()}, TableSelection::Select);
    }
    QTableView::keyPressEvent(event);
}

void TableView::mousePressEvent(QMouseEvent* event) {
    selection_.mirrorLine(rowAt(event->pos().y()));
    if (event->button() != Qt::LeftButton || !togglesGroupAt(event->pos()))
        QTableView::mousePressEvent(event);
}

void TableView::mouseDoubleClickEvent(QMouseEvent* event) {
    const int line = rowAt(event->pos().y());
    if (line >= 0 && event->button() == Qt::LeftButton) activate(line);
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_.rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(colour(Token::Muted));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
}

void TableView::resizeEvent(QResizeEvent* event) {
    if (event->size().width() != event->oldSize().width()) shareSpareWidth();
    QTableView::resizeEvent(event);
}

void TableView::showEvent(QShowEvent* event) {
    QTableView::showEvent(event);
    if (scrollsWhenShown_) scrollToCurrentRow();
}

int TableView::widthOf(int column) const {
    return model_.columns()[column].digits * fontMetrics().horizontalAdvance(u'0') + 2 * cellPadding;
}

void TableView::shareSpareWidth() {
    QList<int> stretching;
    int spare = viewport()->width();
    for (int column = 0; column < model_.columnCount(); ++column) {
        if (isColumnHidden(column)) continue;
        if (model_.columns()[column].stretches) stretching << column;
        spare -= stretching.contains(column) ? widthOf(column) : columnWidth(column);
    }
    for (const int column : stretching)
        setColumnWidth(column, widthOf(column) + std::max(0, spare) / static_cast<int>(stretching.size()));
}

bool TableView::togglesGroupAt(const QPoint& point) {
    const int line = rowAt(point.y());
    const bool onChevron = point.x() - columnViewportPosition(0) < cellPadding + iconWidth;
    if (line < 0 || !model_.isHeading(line) || !onChevron) return false;
    activate(line);
    return true;
}

void TableView::activate(int line) {
    if (model_.isHeading(line)) return setCollapsed(line, !model_.isCollapsed(line));
    emit rowActivated(model_.rowsAt(line).front());
}

void TableView::setCollapsed(int line, bool collapsed) {
    headingInHand_ = line;
    model_.setCollapsed(line, collapsed);
    headingInHand_ = -1;
}

}  // namespace qs::ui
