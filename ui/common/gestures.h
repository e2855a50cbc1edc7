#pragma once

#include <QObject>
#include <QPointF>
#include <optional>

class QKeyEvent;
class QWidget;

namespace qs::ui {

/// Turns a plot's mouse and key events into what they mean, so that all plots answer alike.
class Gestures : public QObject {
    Q_OBJECT
public:
    /// Mouse events are taken from `surface`, and keys from the plot.
    Gestures(QWidget* plot, QWidget* surface);

signals:
    /// The wheel, a pinch, or + and -, which name no place. Above 1 is inwards.
    void zoomed(double factor, std::optional<QPointF> place);
    void dragged(QPointF pixels);
    /// An arrow key.
    void stepped(int right, int down);
    /// A double click, 0 or Home.
    void reset();
    void clicked(QPointF place);
    /// No place when the pointer has left.
    void hovered(std::optional<QPointF> place);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool takeKey(const QKeyEvent& event);
    bool takePointer(QEvent& event);

    QWidget* surface_;
    std::optional<QPointF> held_;
    bool dragging_ = false;
};

}  // namespace qs::ui
