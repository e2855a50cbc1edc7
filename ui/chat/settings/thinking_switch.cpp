#include "chat/settings/thinking_switch.h"

#include "chat/dialogue.h"
#include "common/workspace.h"
#include "text/model_template.h"

namespace qs::ui {

ThinkingSwitch::ThinkingSwitch(Jobs& jobs, const Workspace& workspace, Dialogue& dialogue, QObject* parent)
    : QObject(parent), workspace_(workspace), dialogue_(dialogue), lane_(jobs) {
    connect(&dialogue, &Dialogue::settingsChanged, this, &ThinkingSwitch::look);
}

std::optional<bool> ThinkingSwitch::position() const {
    if (!default_) return std::nullopt;
    return dialogue_.chat()->header.settings.thinking.value_or(*default_);
}

void ThinkingSwitch::set(bool thinking) {
    chats::Settings settings = dialogue_.chat()->header.settings;
    settings.thinking = thinking;
    dialogue_.setSettings(settings);
}

void ThinkingSwitch::look() {
    const ModelPtr& model = workspace_.current();
    const std::string source = templateSourceOf(dialogue_.format());
    if (model && model == model_.lock() && source == source_) return emit changed();
    model_ = model;
    source_ = source;
    default_.reset();
    lane_.abandon();
    emit changed();
    if (!model) return;
    // A template that fails has no switch, and says why when a message is sent.
    lane_.start(
        {},
        [file = model->file, source](const Progress&) {
            return text::modelTemplate(file->metadata(),
                                       source.empty() ? text::templateSource(file->metadata()) : source)
                .thinkingDefault();
        },
        [this](std::optional<bool> found) {
            default_ = found;
            emit changed();
        });
}

}  // namespace qs::ui
