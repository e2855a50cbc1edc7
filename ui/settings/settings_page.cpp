#include "settings/settings_page.h"

#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {

SettingsPage::SettingsPage(Theme& theme) {
    auto* content = new QWidget;
    content->setMaximumWidth(640);
    QVBoxLayout* column = makeColumn(content);
    column->addWidget(makeLabel(tr("Settings"), "title"));

    QHBoxLayout* choices = makeRow(nullptr, 0, 6);
    choices->addWidget(makeLabel(tr("Theme")), 1);
    const auto addChoice = [&](const QString& caption, Theme::Choice choice) {
        QPushButton* button = makeButton(caption);
        button->setCheckable(true);
        button->setAutoExclusive(true);
        button->setChecked(choice == theme.choice());
        connect(button, &QPushButton::clicked, this, [&theme, choice] { theme.choose(choice); });
        choices->addWidget(button);
    };
    addChoice(tr("Follow the system"), Theme::Choice::System);
    addChoice(tr("Light"), Theme::Choice::Light);
    addChoice(tr("Dark"), Theme::Choice::Dark);
    QVBoxLayout* appearance = addCard(column);
    appearance->addWidget(makeLabel(tr("Appearance"), "heading"));
    appearance->addLayout(choices);

    QVBoxLayout* about = addCard(column);
    about->addWidget(makeLabel(tr("Quantscope %1").arg(QLatin1String(QUANTSCOPE_VERSION)), "heading"));
    about->addWidget(
        makeParagraph(tr("Free software under the GNU General Public License, version 3 or later. Built "
                         "with Qt. Icons from Bootstrap Icons, under the MIT licence."),
                      "muted"));
    column->addStretch();

    QHBoxLayout* row = makeRow(this, 2 * gap);
    row->addStretch();
    row->addWidget(content, 1);
    row->addStretch();
}

}  // namespace qs::ui
