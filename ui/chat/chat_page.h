#pragma once

#include <QWidget>

#include "chat/chat_session.h"

namespace qs::ui {

class ChatPanel;
class Composer;
class Notice;
struct Services;
class Transcript;
class Workspace;

/// A conversation with the model on show. The model is loaded when the page is first seen with it.
class ChatPage : public QWidget {
    Q_OBJECT
public:
    explicit ChatPage(Services& services);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void followSession();
    void changeModel();
    void useModel();
    void startOver();
    void showState();
    void showFailure(const Failure& failure);
    void finishTurn(const runtime::Reply& reply);
    QStringList replySource() const;

    Workspace& workspace_;
    ChatSession session_;
    int contextUsed_ = 0;
    QAction* newChat_;
    QAction* stop_;
    Transcript* transcript_;
    Notice* notice_;
    Composer* composer_;
    ChatPanel* panel_;
};

}  // namespace qs::ui
