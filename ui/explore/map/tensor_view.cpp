#include "explore/map/tensor_view.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <numeric>

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

void paintOutline(QPainter& painter, const QRect& area, Token token, double width) {
    if (area.isEmpty()) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour(token), width));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(QRectF(area).adjusted(-0.75, -0.75, 0.75, 0.75), 3, 3);
}

}  // namespace

TensorView::TensorView() {
    setFrameShape(QFrame::NoFrame);
    setFont(smallFont());
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalScrollBar()->setSingleStep(16);
    viewport()->setAutoFillBackground(false);
    viewport()->setMouseTracking(true);
}

void TensorView::setModel(ModelPtr model) {
    model_ = std::move(model);
    const size_t tensors = model_ ? model_->file->tensors().size() : 0;
    fills_.assign(tensors, {});
    selected_.assign(tensors, false);
    severalSelected_ = false;
    current_ = anchor_ = -1;
    if (model_) rebuild();
    fit();
    verticalScrollBar()->setValue(0);
}

void TensorView::setFills(std::vector<Fill> fills) {
    fills_ = std::move(fills);
    viewport()->update();
}

void TensorView::setSelection(int current, const Tensors& selection) {
    selected_.assign(selected_.size(), false);
    for (const int tensor : selection) selected_[tensor] = true;
    severalSelected_ = current >= 0 && selection.size() > between(current, current).size();
    // A file opens at its top, wherever its first tensor is.
    if (current >= 0 && current_ >= 0 && current != current_) reveal(current);
    current_ = current;
    if (!extending_) anchor_ = current;
    viewport()->update();
}

int TensorView::scrolled() const {
    return verticalScrollBar()->value();
}

QRect TensorView::viewportArea(int tensor) const {
    return areaOf(tensor).translated(0, -scrolled());
}

void TensorView::fit() {
    const QSize room = viewport()->size();
    height_ = model_ ? arrange(room) : 0;
    hovered_ = {};
    verticalScrollBar()->setPageStep(room.height());
    verticalScrollBar()->setRange(0, std::max(0, height_ - room.height()));
    viewport()->update();
}

void TensorView::reveal(int tensor) {
    const QRect area = areaOf(tensor);
    if (area.isEmpty()) return;
    const int margin = fontMetrics().height() + 6;
    verticalScrollBar()->setValue(
        std::min(std::max(scrolled(), area.bottom() + 4 - viewport()->height()), area.top() - margin));
}

void TensorView::choose(const Tensors& tensors, Qt::KeyboardModifiers modifiers) {
    if (tensors.empty()) return;
    const bool keepsCurrent = std::find(tensors.begin(), tensors.end(), current_) != tensors.end();
    int current = keepsCurrent ? current_ : tensors.front();
    const bool extends = modifiers.testFlag(Qt::ShiftModifier) && anchor_ >= 0;
    const bool adds = modifiers.testFlag(Qt::ControlModifier);
    const bool removes = adds && !extends && std::all_of(tensors.begin(), tensors.end(), [&](int each) {
                             return isSelected(each);
                         });

    std::vector<bool> chosen = adds ? selected_ : std::vector<bool>(selected_.size());
    for (const int tensor : tensors) chosen[tensor] = !removes;
    if (extends) {
        // Both ends, so that a label takes in all the rows or columns up to it.
        for (const int end : {tensors.front(), tensors.back()}) {
            for (const int tensor : between(anchor_, end)) chosen[tensor] = true;
        }
    }
    Tensors selection;
    for (size_t tensor = 0; tensor < chosen.size(); ++tensor) {
        if (chosen[tensor]) selection.push_back(static_cast<int>(tensor));
    }
    if (selection.empty()) return;
    if (removes) current = current_ >= 0 && chosen[current_] ? current_ : selection.front();
    extending_ = extends;
    emit selected(current, selection);
    extending_ = false;
}

TensorView::Target TensorView::targetUnder(QPoint viewportPosition) const {
    return model_ ? targetAt(viewportPosition + QPoint(0, scrolled())) : Target();
}

void TensorView::hover(const QRect& area) {
    if (std::exchange(hovered_, area) != area) viewport()->update();
}

bool TensorView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) hover({});
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Target target = targetUnder(help->pos());
    QStringList lines{target.title};
    if (describer_ && !target.tensors.empty()) lines << describer_(target.tensors);
    lines.removeAll(QString());
    QToolTip::showText(help->globalPos(), lines.isEmpty() ? QString() : plainToolTip(lines.join(u'\n')),
                       viewport(), target.area.translated(0, -scrolled()).adjusted(-1, -1, 2, 2));
    return true;
}

void TensorView::paintPlain(QPainter& painter, const QRect& part) const {
    painter.setFont(font());
    if (model_) paint(painter, {part});
}

void TensorView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    if (height_ == 0) {
        painter.setFont(parentWidget()->font());
        painter.setPen(colour(Token::Muted));
        painter.drawText(
            viewport()->rect(), Qt::AlignCenter,
            model_ ? tr("This file has no tensors. The Metadata tab shows what it holds.") : QString());
        return;
    }
    painter.setFont(font());
    painter.translate(0, -scrolled());
    paint(painter, {viewport()->rect().translated(0, scrolled()), current_, severalSelected_});
    paintOutline(painter, hovered_, Token::Muted, 1.5);
    if (current_ >= 0) paintCurrent(painter, areaOf(current_));
}

void TensorView::paintCurrent(QPainter& painter, const QRect& area) const {
    paintOutline(painter, area, Token::Text, hasFocus() ? 2.5 : 1.5);
}

void TensorView::resizeEvent(QResizeEvent*) {
    fit();
}

void TensorView::scrollContentsBy(int, int) {
    hovered_ = {};
    viewport()->update();
}

void TensorView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) choose(targetUnder(event->pos()).tensors, event->modifiers());
}

void TensorView::mouseMoveEvent(QMouseEvent* event) {
    const Target target = targetUnder(event->pos());
    hover(target.tensors.empty() ? QRect() : target.area);
}

void TensorView::keyPressEvent(QKeyEvent* event) {
    if (selected_.empty()) return QAbstractScrollArea::keyPressEvent(event);
    const int from = std::max(current_, 0);
    if (event == QKeySequence::SelectAll) {
        Tensors all(selected_.size());
        std::iota(all.begin(), all.end(), 0);
        return choose(all, {});
    }
    switch (event->key()) {
        case Qt::Key_Left:
        case Qt::Key_Right:
        case Qt::Key_Up:
        case Qt::Key_Down:
        case Qt::Key_Home:
        case Qt::Key_End: {
            const int to = neighbour(from, event->key());
            choose(between(to, to), event->modifiers() & Qt::ShiftModifier);
            return reveal(to);
        }
        default:
            QAbstractScrollArea::keyPressEvent(event);
    }
}

}  // namespace qs::ui
