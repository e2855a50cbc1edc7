#pragma once

#include <QWidget>

#include "chats/conversation.h"

class QPushButton;

namespace qs::ui {

enum class MessageAction : uint8_t {
    Earlier,
    Later,
    Edit,
    Regenerate,
    Continue,
    Answer,
    Odds,
    Prompt,
    Unfold
};

/// The row of buttons under a message.
class MessageActions : public QWidget {
    Q_OBJECT
public:
    MessageActions(const chats::Conversation& chat, const chats::Message& message, bool showsOdds);

    /// Changing a chat must wait while a reply is written, and making a reply needs a model too.
    void allow(bool changes, bool replies);

signals:
    void triggered(qs::ui::MessageAction action);

private:
    QPushButton* add(const QString& caption, const QString& help, MessageAction action);

    QList<QPushButton*> changers_;
    QList<QPushButton*> repliers_;
};

}  // namespace qs::ui
