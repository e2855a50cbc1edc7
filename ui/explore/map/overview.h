#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// The whole model at a glance: its summary, precision map, byte layout and bytes by type and role.
class Overview : public QWidget {
    Q_OBJECT
public:
    explicit Overview(Exploration& exploration);

    /// The view on show, whole and with its legend, for saving.
    QImage picture();
};

}  // namespace qs::ui
