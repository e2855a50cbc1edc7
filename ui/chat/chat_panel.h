#pragma once

#include <QFrame>

#include "chat/chat_session.h"

class QComboBox;
class QPlainTextEdit;
class QVBoxLayout;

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

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeFormatChoices();

    const ChatSession& session_;
    Planner& planner_;
    QVBoxLayout* memory_;  ///< Filled when first shown, to keep start-up short.
    SamplingForm* sampling_;
    QPlainTextEdit* systemPrompt_;
    QComboBox* template_;
    QComboBox* preTokenizer_;
};

}  // namespace qs::ui
