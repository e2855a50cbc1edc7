#pragma once

#include <QTimer>

#include "chat/transcript/message_text.h"

class QMouseEvent;

namespace qs::ui {

class Transcript;

/// What the pointer does to a transcript's text: selecting it, across messages too, and following links.
class Selection : public QObject {
    Q_OBJECT
public:
    explicit Selection(Transcript& transcript);

    MessageRange within(int index) const;
    void clear();
    void selectAll();
    void copy() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Position {
        int index = 0;
        MessagePlace place = {};
        auto operator<=>(const Position&) const = default;  // NOLINT(modernize-use-nullptr)
    };

    Position positionAt(const QPoint& point) const;
    QString linkAt(const QPoint& point) const;
    QString text() const;
    void select(const Position& anchor, const Position& end);
    void selectWord(const Position& position);
    void drag();
    void release(const QPoint& point);
    void showMenu(const QPoint& point, bool offersSelection);

    Transcript& transcript_;
    Position anchor_;
    Position end_;
    QPoint pointer_;
    QTimer dragging_;  ///< Scrolls while the pointer is held above or below.
};

}  // namespace qs::ui
