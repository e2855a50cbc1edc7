#pragma once

#include <QFrame>

class QPlainTextEdit;
class QPushButton;
class QVBoxLayout;

namespace qs::ui {

class Archive;
class ChatSession;
class Dialogue;
class FormatForm;
class Planner;
class SamplingForm;
struct Services;

/// The memory budget and the open chat's settings, beside the conversation.
class ChatPanel : public QFrame {
    Q_OBJECT
public:
    ChatPanel(Services& services, const ChatSession& session, Planner& planner, Archive& archive,
              Dialogue& dialogue);

signals:
    void failed(const QString& reason);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showSettings();

    const ChatSession& session_;
    Planner& planner_;
    Dialogue& dialogue_;
    QVBoxLayout* memory_;  ///< Filled when first shown, to keep start-up short.
    SamplingForm* sampling_;
    QPlainTextEdit* systemPrompt_;
    FormatForm* format_;
    QPushButton* samplingHeading_;
    QPushButton* systemHeading_;
    QPushButton* formatHeading_;
};

}  // namespace qs::ui
