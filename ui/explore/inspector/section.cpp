#include "explore/inspector/section.h"

#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {

Section::Section(const QString& heading) : heading_(makeButton(heading, "section")) {
    auto* tools = new QWidget;
    auto* content = new QWidget;
    controls_ = makeRow(tools, 0, 4);
    body_ = makeColumn(content, 0, 3);

    QHBoxLayout* top = makeRow();
    top->addWidget(heading_);
    top->addStretch();
    top->addWidget(tools);
    QVBoxLayout* column = makeColumn(this, 0, 3);
    column->addLayout(top);
    column->addWidget(content, 1);

    heading_->setCheckable(true);
    heading_->setIconSize({10, 10});
    heading_->setToolTip(tr("Folding a part gives its room to the others"));
    connect(heading_, &QPushButton::toggled, this, [=, this](bool folded) {
        heading_->setIcon(themedIcon(folded ? u"chevron-right"_qs : u"chevron-down"_qs));
        tools->setVisible(!folded);
        content->setVisible(!folded);
        setSizePolicy(QSizePolicy::Preferred, folded ? QSizePolicy::Fixed : QSizePolicy::Preferred);
    });
    heading_->setIcon(themedIcon(u"chevron-down"_qs));
}

void Section::setHeading(const QString& heading) {
    heading_->setText(heading);
}

}  // namespace qs::ui
