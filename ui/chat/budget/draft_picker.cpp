#include "chat/budget/draft_picker.h"

#include <QComboBox>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

QString captionOf(const runtime::Drafting& drafting) {
    if (!drafting.model.empty()) return shortened(fromUtf8(drafting.model.filename().string()), 60);
    if (drafting.predictionLayer) return DraftPicker::tr("Prediction layer");
    return drafting.ngrams ? DraftPicker::tr("From the chat") : DraftPicker::tr("Off");
}

}  // namespace

DraftPicker::DraftPicker() : box_(new QComboBox) {
    setToolTip(plainToolTip(
        tr("Guesses the next few tokens and checks them all at once, which is faster where the guesses are "
           "good. It does not change what the model writes. Guesses come from passages of the chat, and can "
           "also come from a layer that some files have for it, or from a small model of the same family.")));
    box_->setAccessibleName(tr("Drafts"));
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box_->setMinimumContentsLength(14);
    ignoreWheel(box_);
    connect(box_, &QComboBox::activated, this, &DraftPicker::pick);
    QHBoxLayout* row = makeRow(this);
    row->addWidget(makeLine(tr("Drafts")), 1);
    row->addWidget(box_);
}

void DraftPicker::setDrafting(const runtime::Drafting& drafting, bool hasPredictionLayer,
                              const QString& folder) {
    folder_ = folder;
    std::vector<runtime::Drafting> choices = {{.ngrams = false}, {}};
    if (hasPredictionLayer) choices.push_back({.predictionLayer = true});
    current_ = static_cast<int>(std::ranges::find(choices, drafting) - choices.begin());
    if (current_ == std::ssize(choices)) choices.push_back(drafting);
    if (choices != choices_) {
        choices_ = std::move(choices);
        box_->clear();
        for (const runtime::Drafting& choice : choices_) box_->addItem(captionOf(choice));
        box_->addItem(tr("Draft model…"));
    }
    box_->setCurrentIndex(current_);
}

void DraftPicker::pick(int index) {
    if (index < std::ssize(choices_)) return emit chosen(runtime::Drafting(choices_[index]));
    box_->setCurrentIndex(current_);
    askForFiles(this, tr("Choose a draft model"), folder_, false,
                [this](const QStringList& paths) { emit chosen({.model = paths.front().toStdString()}); });
}

}  // namespace qs::ui
