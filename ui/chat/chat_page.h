#pragma once

#include <QWidget>

#include "chat/budget/planner.h"
#include "chat/dialogue.h"
#include "chat/transcript/message_actions.h"

namespace qs::ui {

class ChatPanel;
class Composer;
class EmptyChat;
class HistoryPane;
class ModelKeeper;
class Notice;
struct Services;
class Transcript;

/// The history, the open chat, and the settings and budget of the model on show.
class ChatPage : public QWidget {
    Q_OBJECT
public:
    explicit ChatPage(Services& services);

    /// Stores what is under way. That changes widgets, so it cannot wait until the window is being destroyed.
    void shutDown();
    /// Attaches those that are text, and opens those that are models.
    void takeFiles(const QStringList& paths);

    /// Without the history, which gives way in a narrow window.
    QSize minimumSizeHint() const override;

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOut();
    void addCommands();
    void followComposer();
    void followTranscript();
    void followDialogue();
    void followReplier();
    void followArchive();
    void ask(std::function<void()> action);
    void take(chats::Id message, MessageAction action);
    void showState();
    void showContext();

    Services& services_;
    Archive archive_;
    ChatSession session_;
    Planner planner_;
    Dialogue dialogue_;
    std::function<void()> lastAsked_;  ///< To ask again, if it got no reply.
    bool hasDraft_ = false;
    bool isNarrow_ = false;
    QAction* newChat_;
    QAction* stop_;
    QAction* showsHistory_ = nullptr;
    ModelKeeper* keeper_;
    HistoryPane* history_;
    EmptyChat* placeholder_;
    Transcript* transcript_;
    Notice* storeNotice_;
    Notice* notice_;
    Composer* composer_;
    ChatPanel* panel_;
};

}  // namespace qs::ui
