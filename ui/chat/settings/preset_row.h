#pragma once

#include <QWidget>

#include "chats/records.h"

class QComboBox;
class QPushButton;

namespace qs::ui {

class Archive;
class Dialogue;

/// Named sets of a system prompt, sampling and thinking. It shows the one that the open chat's settings
/// equal.
class PresetRow : public QWidget {
    Q_OBJECT
public:
    PresetRow(Archive& archive, Dialogue& dialogue);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Presets = std::map<std::string, chats::Settings>;

    void askForName();
    /// Without settings, removes it.
    void store(const std::string& name, const std::optional<chats::Settings>& settings);
    void list(Presets presets);
    void showMatch();

    Archive& archive_;
    Dialogue& dialogue_;
    Presets presets_;
    QString lastUsed_;
    QComboBox* box_;
    QPushButton* button_;  ///< Saves settings that are no preset, and deletes a preset.
};

}  // namespace qs::ui
