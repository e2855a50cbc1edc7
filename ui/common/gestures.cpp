#include "common/gestures.h"

#include <QApplication>
#include <QMouseEvent>
#include <QWidget>
#include <cmath>

namespace qs::ui {
namespace {

constexpr double zoomStep = 1.5;

}  // namespace

Gestures::Gestures(QWidget* plot, QWidget* surface) : QObject(plot), surface_(surface) {
    plot->setFocusPolicy(Qt::StrongFocus);
    plot->installEventFilter(this);
    surface->setMouseTracking(true);
    surface->installEventFilter(this);
}

bool Gestures::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress) return takeKey(static_cast<QKeyEvent&>(*event));
    return watched == surface_ && takePointer(*event);
}

bool Gestures::takeKey(const QKeyEvent& event) {
    const int key = event.key();
    const int right = (key == Qt::Key_Right) - (key == Qt::Key_Left);
    const int down = (key == Qt::Key_Down) - (key == Qt::Key_Up);
    if (right != 0 || down != 0) {
        emit stepped(right, down);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        emit zoomed(key == Qt::Key_Minus ? 0.5 : 2, std::nullopt);
    } else if (key == Qt::Key_0 || key == Qt::Key_Home) {
        emit reset();
    } else {
        return false;
    }
    return true;
}

bool Gestures::takePointer(QEvent& event) {
    const auto place = [&] { return static_cast<QSinglePointEvent&>(event).position(); };
    switch (event.type()) {
        case QEvent::Wheel:
            emit zoomed(std::pow(zoomStep, static_cast<QWheelEvent&>(event).angleDelta().y() / 120.0),
                        place());
            return true;
        case QEvent::NativeGesture:
            if (static_cast<QNativeGestureEvent&>(event).gestureType() != Qt::ZoomNativeGesture) return false;
            emit zoomed(std::exp(static_cast<QNativeGestureEvent&>(event).value()), place());
            return true;
        case QEvent::MouseButtonPress:
            if (static_cast<QMouseEvent&>(event).button() != Qt::LeftButton) return false;
            held_ = place();
            dragging_ = false;
            return true;
        case QEvent::MouseMove:
            if (!held_) {
                emit hovered(place());
            } else if (dragging_ ||
                       (place() - *held_).manhattanLength() >= QApplication::startDragDistance()) {
                dragging_ = true;
                emit dragged(place() - *std::exchange(held_, place()));
            }
            return true;
        case QEvent::MouseButtonRelease:
            if (std::exchange(held_, std::nullopt) && !dragging_) emit clicked(place());
            return true;
        case QEvent::MouseButtonDblClick:
            emit reset();
            return true;
        case QEvent::Leave:
            emit hovered(std::nullopt);
            return false;
        default:
            return false;
    }
}

}  // namespace qs::ui
