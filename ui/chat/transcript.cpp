#include "chat/transcript.h"

#include <QScrollBar>

#include "chat/turn_view.h"
#include "common/widgets.h"

namespace qs::ui {

Transcript::Transcript()
    : placeholder_(new QWidget), title_(makeParagraph({}, "title")), hint_(makeParagraph({}, "muted")) {
    setAccessibleName(tr("Conversation"));
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    QVBoxLayout* lines = makeColumn(placeholder_, 0, 6);
    lines->addStretch();
    for (QLabel* line : {title_, hint_}) {
        line->setAlignment(Qt::AlignCenter);
        lines->addWidget(line);
    }
    lines->addStretch();

    auto* content = new QWidget;
    column_ = makeColumn(content, 0, 20);
    column_->addWidget(placeholder_, 1000);
    column_->addStretch(1);
    setWidget(content);

    QScrollBar* bar = verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this,
            [this, bar](int value) { following_ = value == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar](int, int end) {
        if (following_) bar->setValue(end);
    });
}

void Transcript::setPlaceholder(const QString& title, const QString& hint) {
    title_->setText(title);
    hint_->setText(hint);
}

TurnView& Transcript::addTurn(const QString& message) {
    placeholder_->hide();
    turns_.push_back(new TurnView(message));
    column_->insertWidget(column_->count() - 1, turns_.back());
    verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    following_ = true;
    return lastTurn();
}

void Transcript::removeLastTurn() {
    delete turns_.back();
    turns_.pop_back();
    placeholder_->setVisible(turns_.empty());
}

void Transcript::clear() {
    while (!turns_.empty()) removeLastTurn();
}

void Transcript::markDropped(int count) {
    for (int index = 0; index < turnCount(); ++index) turns_[index]->setDropped(index < count);
}

void Transcript::resizeEvent(QResizeEvent* event) {
    // The scroll bar comes out of the margin, so that the text does not wrap again when it appears.
    const int side = std::max(sideMargin, (width() - columnWidth) / 2);
    column_->setContentsMargins(side, gap, side - (width() - viewport()->width()), gap);
    QScrollArea::resizeEvent(event);
}

}  // namespace qs::ui
