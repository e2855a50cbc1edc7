#pragma once

#include <QFrame>

class QHBoxLayout;
class QMenu;
class QPushButton;

namespace qs::ui {

class Workspace;

/// The model on show, as a menu of the others, then its headline facts and the window's actions.
class Header : public QFrame {
    Q_OBJECT
public:
    Header(Workspace& workspace, QAction* open, QAction* close, QMenu* mainMenu);

private:
    void showModel();
    void fillMenu();

    Workspace& workspace_;
    QAction* close_;
    QPushButton* name_;
    QMenu* menu_;
    QHBoxLayout* chips_;
};

}  // namespace qs::ui
