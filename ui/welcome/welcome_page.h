#pragma once

#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace qs::ui {

struct Services;
class Workspace;

/// What the window shows with no model open: the starter, or a file of the user's own.
class WelcomePage : public QWidget {
    Q_OBJECT
public:
    WelcomePage(Services& services, QAction* open);

private:
    void showStarter();

    Workspace& workspace_;
    QLabel* about_;
    QPushButton* starter_;
    QPushButton* cancel_;
    QLabel* stage_;
    QProgressBar* progress_;
};

}  // namespace qs::ui
