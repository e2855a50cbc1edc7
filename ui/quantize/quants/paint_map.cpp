#include "quantize/quants/paint_map.h"

#include <QKeyEvent>
#include <set>

namespace qs::ui {

PaintMap::PaintMap() {
    setAccessibleName(tr("Precision map of the output"));
    setAccessibleDescription(accessibleDescription() + u' ' + tr("Space paints what is selected."));
    connect(this, &TensorView::selected, this, [this](int tensor, const Tensors& selection) {
        selection_ = selection;
        setSelection(tensor, selection);
    });
}

void PaintMap::setPaintable(bool paintable) {
    paintable_ = paintable;
    viewport()->setCursor(paintable ? Qt::CrossCursor : Qt::ArrowCursor);
}

void PaintMap::mousePressEvent(QMouseEvent* event) {
    if (!paintable_ || event->button() != Qt::LeftButton) return;
    setSelection(-1, {});
    emit strokeBegan();
    last_ = event->pos();
    paintsLabels_ = isLabel(targetAt(last_ + QPoint(0, scrolled())));
    paintUpTo(last_);
}

bool PaintMap::isLabel(const Target& target) const {
    return !target.tensors.empty() && target.area != areaOf(target.tensors.front());
}

void PaintMap::mouseMoveEvent(QMouseEvent* event) {
    PrecisionMap::mouseMoveEvent(event);
    if (paintable_ && event->buttons().testFlag(Qt::LeftButton)) paintUpTo(event->pos());
}

/// A quick drag jumps over cells, so all on the way are taken.
void PaintMap::paintUpTo(QPoint position) {
    const QPoint way = position - last_;
    const int steps = std::max(1, way.manhattanLength());
    std::set<int> tensors;
    for (int step = 1; step <= steps; ++step) {
        const QPoint place = last_ + way * step / steps;
        if (!viewport()->rect().contains(place)) continue;
        const Target target = targetAt(place + QPoint(0, scrolled()));
        // A drag that began on a cell may stray over a label, and should not take its whole row.
        if (isLabel(target) == paintsLabels_) tensors.insert(target.tensors.begin(), target.tensors.end());
    }
    last_ = position;
    if (!tensors.empty()) emit painted({tensors.begin(), tensors.end()});
}

void PaintMap::keyPressEvent(QKeyEvent* event) {
    if (event->keyCombination() != QKeyCombination(Qt::Key_Space)) return PrecisionMap::keyPressEvent(event);
    if (!paintable_ || current() < 0) return;
    emit strokeBegan();
    emit painted(selection_);
}

}  // namespace qs::ui
