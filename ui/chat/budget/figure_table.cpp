#include "chat/budget/figure_table.h"

#include <QGridLayout>
#include <QPainter>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

FigureTable::FigureTable(const QString& title) : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins(0, 0, 0, 0);
    grid_->setHorizontalSpacing(0);
    grid_->setVerticalSpacing(1);
    grid_->setColumnStretch(0, 1);
    headings_ = addCells(makeLabel(title, "heading"), "caption");
    headings_.name->setMinimumHeight(fontMetrics().height() + 2);
}

FigureTable::Row FigureTable::addCells(QLabel* name, const char* role) {
    const int line = grid_->count() / 3;
    Row row{name};
    grid_->addWidget(name, line, 0);
    for (int column = 0; column < 2; ++column) {
        QLabel* cell = row.cells[column] = makeLabel({}, role);
        cell->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        cell->setMinimumWidth(fontMetrics().horizontalAdvance(u'0') * 10);
        grid_->addWidget(cell, line, column + 1);
    }
    return row;
}

void FigureTable::addRow(const QString& name, const QString& help, Token token) {
    QLabel* label = makeLabel(name, "figure");
    label->setIndent(swatchWidth);
    label->setToolTip(plainToolTip(help));
    rows_.push_back(addCells(label, "figure"));
    rows_.back().token = token;
}

void FigureTable::setHeadings(const QString& first, const QString& second) {
    headings_.cells[0]->setText(first);
    headings_.cells[1]->setText(second);
    refresh(headings_);
    for (const Row& row : rows_) refresh(row);
}

void FigureTable::setFigures(int row, const QString& first, const QString& second) {
    rows_[row].cells[0]->setText(first);
    rows_[row].cells[1]->setText(second);
}

void FigureTable::setRowShown(int row, bool shown) {
    rows_[row].name->setVisible(shown);
    refresh(rows_[row]);
    update();
}

void FigureTable::refresh(const Row& row) {
    for (int column = 0; column < 2; ++column) {
        const QString heading = headings_.cells[column]->text();
        row.cells[column]->setVisible(row.name->isVisibleTo(this) && !heading.isEmpty());
        if (&row != &headings_)
            row.cells[column]->setAccessibleName(tr("%1, %2").arg(row.name->text(), heading));
    }
}

void FigureTable::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(0, headings_.name->geometry().bottom(), width(), 1, colour(Token::Border));
    for (const Row& row : rows_) {
        if (row.name->isVisible()) paintSwatch(painter, row.name->geometry(), colour(row.token));
    }
}

}  // namespace qs::ui
