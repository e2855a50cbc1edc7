#pragma once

#include <QElapsedTimer>

#include "chat/chat_session.h"
#include "chat/history/archive.h"

namespace qs::ui {

/// A reply to be written, with the message that it answers if that is new.
struct Turn {
    ChatPtr chat = {};
    chats::Id after = 0;
    std::optional<chats::Draft> message = {};
    bool isFromComposer = false;  ///< If it gets no reply, the message goes back there.
    /// How the reply begins, with the odds of those tokens of it that a model chose.
    std::string start = {};
    std::vector<runtime::TokenOdds> startOdds = {};
    double startThinkingSeconds = 0;
    chats::Id replaces = 0;  ///< The reply that this one continues.
};

/// Takes a turn through its steps: it is stored, then written with a copy stored each second, then stored
/// whole.
class Replier : public QObject {
    Q_OBJECT
public:
    Replier(ChatSession& session, Archive& archive, QObject* parent);

    /// Null unless a turn is under way.
    const ChatPtr& chat() const { return turn_.chat; }
    chats::Id reply() const { return reply_; }
    bool canBegin() const { return !turn_.chat && session_.state() == ChatSession::State::Ready; }

    /// Does nothing unless it can.
    void begin(Turn turn);
    /// Lets the next turn go ahead even if it cannot be stored.
    void excuseStore() { needsStore_ = false; }
    void stop();
    /// Stops, and stores what there is without waiting for the engine.
    void abandon();

signals:
    void stateChanged();
    /// The turn is stored, and part of its chat.
    void begun(const qs::ui::Turn& turn);
    /// It could not be stored, so nothing has happened.
    void refused(const qs::ui::Failure& failure);
    /// `status` stands in for a reply that has no text yet.
    void advanced(const QString& status);
    void withdrawn(const qs::chats::Draft& message);
    /// Messages were added to this chat, removed or finished.
    void chatChanged(const qs::ui::ChatPtr& chat);
    void failed(const qs::ui::Failure& failure, bool hasText);

private:
    chats::Message& message() { return turn_.chat->change(reply_); }
    void write();
    void notePrompt(const runtime::SentPrompt& prompt);
    void addText(const std::string& text);
    void finish(const ChatSession::Outcome& outcome);
    void takeBack(bool withMessage);
    void becomeIdle();

    ChatSession& session_;
    Archive& archive_;
    Turn turn_;
    chats::Id reply_ = 0;
    chats::Id leafBefore_ = 0;
    std::string opening_;
    bool needsStore_ = true;
    bool isWriting_ = false;
    bool isStopped_ = false;
    bool isThinking_ = false;
    QElapsedTimer sinceFirstText_;
    QElapsedTimer sinceSaved_;
};

}  // namespace qs::ui
