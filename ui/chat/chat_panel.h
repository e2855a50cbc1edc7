#pragma once

#include <QFrame>

#include "chat/chat_session.h"

class QComboBox;
class QPlainTextEdit;

namespace qs::ui {

class Planner;
class SamplingForm;

/// The settings beside the conversation.
class ChatPanel : public QFrame {
    Q_OBJECT
public:
    ChatPanel(const ChatSession& session, Planner& planner);

    LoadSettings loadSettings(const runtime::ContextOptions& context) const;
    const runtime::Sampling& sampling() const;
    QString systemPrompt() const;

    /// Drops the choices that were made for another file, without a signal.
    void resetFormat();
    void choosePreTokenizer(const QString& name);
    void chooseTemplate(const QString& name);

signals:
    void formatChanged();

private:
    QWidget* makeFormatChoices();

    SamplingForm* sampling_;
    QPlainTextEdit* systemPrompt_;
    QComboBox* template_;
    QComboBox* preTokenizer_;
};

}  // namespace qs::ui
