#pragma once

#include <QFrame>

class QVBoxLayout;

namespace qs::ui {

/// The column of page buttons at the window's edge.
class NavigationRail : public QFrame {
    Q_OBJECT
public:
    enum class Place : uint8_t { Top, Bottom };

    NavigationRail();
    void addPage(QAction* action, Place place);

private:
    QVBoxLayout* top_;
    QVBoxLayout* bottom_;
};

}  // namespace qs::ui
