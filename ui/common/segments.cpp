#include "common/segments.h"

#include <QButtonGroup>

#include "common/widgets.h"

namespace qs::ui {

Segments::Segments(const QString& accessibleName, const QStringList& captions)
    : buttons_(new QButtonGroup(this)) {
    setAccessibleName(accessibleName);
    QHBoxLayout* row = makeRow(this, 0, 0);
    for (int index = 0; index < captions.size(); ++index) {
        QPushButton* button = makeToggle(captions[index]);
        buttons_->addButton(button, index);
        row->addWidget(button);
    }
    choose(0);
    connect(buttons_, &QButtonGroup::idToggled, this, [this](int index, bool checked) {
        if (checked) emit chosenChanged(index);
    });
}

int Segments::chosen() const {
    return buttons_->checkedId();
}

void Segments::choose(int index) {
    if (index >= 0) return buttons_->button(index)->setChecked(true);
    buttons_->setExclusive(false);
    for (QAbstractButton* button : buttons_->buttons()) button->setChecked(false);
    buttons_->setExclusive(true);
}

void Segments::setSegmentEnabled(int index, bool enabled) {
    buttons_->button(index)->setEnabled(enabled);
}

}  // namespace qs::ui
