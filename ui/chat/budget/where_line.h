#pragma once

#include <QFrame>

class QLabel;

namespace qs::ui {

class ChatSession;

/// Says where the model really runs, whatever the controls are set to.
class WhereLine : public QFrame {
    Q_OBJECT
public:
    explicit WhereLine(const ChatSession& session);

private:
    void refresh();

    const ChatSession& session_;
    QLabel* text_;
};

}  // namespace qs::ui
