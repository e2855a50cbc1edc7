#include "shell/navigation_rail.h"

#include <QToolButton>

#include "common/widgets.h"

namespace qs::ui {

NavigationRail::NavigationRail() : top_(makeColumn(nullptr, 0, 4)), bottom_(makeColumn(nullptr, 0, 4)) {
    setRole(this, "rail");
    setAccessibleName(tr("Pages"));
    QVBoxLayout* column = makeColumn(this, 6);
    column->addLayout(top_);
    column->addStretch();
    column->addLayout(bottom_);
}

void NavigationRail::addPage(QAction* action, Place place) {
    auto* button = new QToolButton;
    setRole(button, "page");
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize({18, 18});
    button->setMinimumSize(64, 56);
    button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    (place == Place::Top ? top_ : bottom_)->addWidget(button);
}

}  // namespace qs::ui
