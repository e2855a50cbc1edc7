#pragma once

#include <QWidget>

class QSpinBox;

namespace qs::ui {

/// Steps through something too long to lay out at once. Hidden while there is only one part.
class Pager : public QWidget {
    Q_OBJECT
public:
    explicit Pager(const QString& accessibleName);

    /// Goes back to the first part, without a signal.
    void setParts(size_t count);
    /// From 0.
    size_t part() const;

signals:
    void partChanged();

private:
    QSpinBox* number_;
};

}  // namespace qs::ui
