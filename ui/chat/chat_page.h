#pragma once

#include <QWidget>

#include "chat/budget/planner.h"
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
    void hideEvent(QHideEvent* event) override;

private:
    void layOut();
    void followSession();
    void followPlanner();
    void changeModel();
    void useModel();
    void startOver();
    void showState();
    void showFailure(const Failure& failure);
    void offerWaysOn(const Failure& failure);
    void showNotices();
    void finishTurn(const runtime::Reply& reply);
    QStringList replySource() const;

    Workspace& workspace_;
    ChatSession session_;
    Planner planner_;
    std::optional<runtime::ContextOptions> decided_;  ///< For the model on show.
    int contextUsed_ = 0;
    QString unanswered_;  ///< A message that a failure sent back.
    bool resends_ = false;
    QAction* newChat_;
    QAction* stop_;
    Transcript* transcript_;
    Notice* engineNotice_;
    Notice* notice_;
    Composer* composer_;
    ChatPanel* panel_;
};

}  // namespace qs::ui
