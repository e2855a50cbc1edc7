#include "chat/settings/preset_row.h"

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>

#include "chat/dialogue.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

PresetRow::PresetRow(Archive& archive, Dialogue& dialogue)
    : archive_(archive), dialogue_(dialogue), box_(new QComboBox), button_(makeButton({}, "small")) {
    box_->setAccessibleName(tr("Preset"));
    box_->setPlaceholderText(tr("Custom"));
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    ignoreWheel(box_);
    QHBoxLayout* row = makeRow(this, 0, 8);
    row->addWidget(makeLabel(tr("Preset"), "heading"));
    row->addWidget(box_, 1);
    row->addWidget(button_);

    connect(box_, &QComboBox::activated, this, [this](int index) {
        lastUsed_ = box_->itemData(index).toString();
        dialogue_.setSettings(index == 0 ? chats::Settings() : presets_.at(lastUsed_.toStdString()));
    });
    connect(button_, &QPushButton::clicked, this, [this] {
        if (box_->currentIndex() < 0) return askForName();
        // The chat keeps the settings, so Save brings the preset back.
        lastUsed_ = box_->currentData().toString();
        store(lastUsed_.toStdString(), std::nullopt);
    });
    connect(&dialogue, &Dialogue::settingsChanged, this, &PresetRow::showMatch);
    list({});
}

void PresetRow::showEvent(QShowEvent*) {
    archive_.request([](chats::Store& store) { return store.presets(); },
                     [this](Presets presets) { list(std::move(presets)); });
}

void PresetRow::askForName() {
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Save a preset"));
    auto* name = new QLineEdit(lastUsed_);
    name->setAccessibleName(tr("Name of the preset"));
    name->setMaxLength(60);
    QPushButton* cancel = makeButton(tr("Cancel"));
    QPushButton* save = makeButton({}, "primary");
    const auto chosen = [name] { return name->text().simplified().toStdString(); };
    const auto showButton = [this, save, chosen] {
        save->setEnabled(!chosen().empty());
        save->setText(presets_.contains(chosen()) ? tr("Replace") : tr("Save"));
    };
    showButton();
    connect(name, &QLineEdit::textChanged, save, showButton);
    connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    connect(save, &QPushButton::clicked, dialog, &QDialog::accept);
    connect(dialog, &QDialog::accepted, this, [this, chosen] {
        lastUsed_ = fromUtf8(chosen());
        store(chosen(), dialogue_.chat()->header.settings);
    });

    QHBoxLayout* buttons = makeRow(nullptr, 0, 8);
    buttons->addStretch();
    buttons->addWidget(cancel);
    buttons->addWidget(save);
    QVBoxLayout* column = makeColumn(dialog, gap, 8);
    column->addWidget(makeLabel(tr("A name for this system prompt and sampling:")));
    column->addWidget(name);
    column->addLayout(buttons);
    save->setDefault(true);
    name->selectAll();
    dialog->open();
}

void PresetRow::store(const std::string& name, const std::optional<chats::Settings>& settings) {
    archive_.request(
        [name, settings](chats::Store& store) {
            store.setPreset(name, settings);
            return store.presets();
        },
        [this](Presets presets) { list(std::move(presets)); });
}

void PresetRow::list(Presets presets) {
    presets_ = std::move(presets);
    box_->clear();
    box_->addItem(tr("The model's defaults"));
    for (const auto& [name, settings] : presets_) box_->addItem(fromUtf8(name), fromUtf8(name));
    showMatch();
}

void PresetRow::showMatch() {
    const chats::Settings& settings = dialogue_.chat()->header.settings;
    int match = settings == chats::Settings() ? 0 : -1;
    for (int index = 1; const auto& [name, preset] : presets_) {
        if (preset == settings && (match < 0 || fromUtf8(name) == lastUsed_)) match = index;
        ++index;
    }
    box_->setCurrentIndex(match);
    button_->setText(match > 0 ? tr("Delete") : tr("Save…"));
    button_->setEnabled(match != 0);
}

}  // namespace qs::ui
