#pragma once

#include <QFrame>
#include <vector>

#include "chat/chat_session.h"

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QSlider;

namespace qs::ui {

class SamplingForm;

/// The settings beside the conversation.
class ChatPanel : public QFrame {
    Q_OBJECT
public:
    explicit ChatPanel(QAction* newChat);

    const LoadSettings& loadSettings() const { return settings_; }
    const runtime::Sampling& sampling() const;
    QString systemPrompt() const;

    /// Drops the choices that were made for another file, without a signal.
    void setModel(const ModelPtr& model);
    void showLoaded(int contextLength, const runtime::Sampling& defaults);
    void choosePreTokenizer(const QString& name);
    void chooseTemplate(const QString& name);

signals:
    void loadSettingsChanged();

private:
    QWidget* makeContextSlider();
    QWidget* makeFormatChoices();
    void showContextLength(int length);

    LoadSettings settings_;
    std::vector<int> lengths_;  ///< The slider's stops.
    QLabel* length_;
    QSlider* slider_;
    SamplingForm* sampling_;
    QPlainTextEdit* systemPrompt_;
    QComboBox* template_;
    QComboBox* preTokenizer_;
};

}  // namespace qs::ui
