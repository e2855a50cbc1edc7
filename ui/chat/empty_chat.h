#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace qs::ui {

class Workspace;

/// What a chat with no messages says, and the way to a model if none is open.
class EmptyChat : public QWidget {
    Q_OBJECT
public:
    explicit EmptyChat(Workspace& workspace);

    /// Whether the model on show is loaded, or on its way.
    void showState(bool runs);

private:
    void refresh();

    Workspace& workspace_;
    bool runs_ = false;
    QLabel* title_;
    QLabel* hint_;
    QPushButton* starter_;
};

}  // namespace qs::ui
