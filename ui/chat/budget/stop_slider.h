#pragma once

#include <QWidget>
#include <vector>

class QLabel;
class QSlider;

namespace qs::ui {

/// A slider over given values, under its caption and its value in words.
class StopSlider : public QWidget {
    Q_OBJECT
public:
    StopSlider(const QString& caption, const QString& accessibleName, const QString& help);

    /// `stops` ascend, and `value` becomes one if it is not. No signal is sent.
    void setStops(std::vector<int> stops, int value);
    void setValueText(const QString& text);

signals:
    /// By the user, at each step of a drag.
    void moved(int value);
    void heldChanged(bool held);

private:
    std::vector<int> stops_;
    QLabel* value_;
    QSlider* slider_;
};

}  // namespace qs::ui
