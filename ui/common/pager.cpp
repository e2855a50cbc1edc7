#include "common/pager.h"

#include <QSpinBox>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

Pager::Pager(const QString& accessibleName) : number_(new QSpinBox) {
    number_->setAccessibleName(accessibleName);
    number_->setButtonSymbols(QSpinBox::NoButtons);
    number_->setAlignment(Qt::AlignCenter);
    connect(number_, &QSpinBox::valueChanged, this, &Pager::partChanged);
    QPushButton* previous = makeButton(tr("Previous"), "link");
    connect(previous, &QPushButton::clicked, number_, &QSpinBox::stepDown);
    QPushButton* next = makeButton(tr("Next"), "link");
    connect(next, &QPushButton::clicked, number_, &QSpinBox::stepUp);

    QHBoxLayout* row = makeRow(this);
    row->addStretch();
    row->addWidget(previous);
    row->addWidget(number_);
    row->addWidget(next);
    row->addStretch();
    hide();
}

void Pager::setParts(size_t count) {
    const QSignalBlocker quiet(this);
    const int last = std::max(1, static_cast<int>(count));
    const QStringList around = tr("Part %1 of %2").arg(u"\n"_qs, numberText(last)).split(u'\n');
    number_->setPrefix(around.front());
    number_->setSuffix(around.back());
    number_->setRange(1, last);
    number_->setValue(1);
    setVisible(last > 1);
}

size_t Pager::part() const {
    return number_->value() - 1;
}

}  // namespace qs::ui
