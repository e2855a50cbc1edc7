#include "welcome/welcome_page.h"

#include <QAction>
#include <QProgressBar>

#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "library/starter.h"
#include "welcome/choice_cards.h"

namespace qs::ui {

WelcomePage::WelcomePage(Services& services, QAction* open)
    : workspace_(services.workspace),
      about_(makeParagraph({}, "muted")),
      starter_(makeButton({}, "primary")),
      cancel_(makeButton(tr("Cancel"))),
      stage_(makeParagraph({}, "caption")),
      progress_(makeProgressBar(tr("Starter model progress"))) {
    starter_->setObjectName("starter");
    cancel_->setObjectName("cancelStarter");
    QPushButton* choose = makeButton(tr("Open a file…"));
    connect(choose, &QPushButton::clicked, open, &QAction::trigger);
    connect(starter_, &QPushButton::clicked, &workspace_, &Workspace::openStarter);
    connect(cancel_, &QPushButton::clicked, &workspace_, &Workspace::cancelStarter);

    QLabel* logo = makeLabel();
    logo->setPixmap(QIcon(u":/quantscope.svg"_qs).pixmap(64));
    QHBoxLayout* cards = makeRow();
    QVBoxLayout* starterCard = addChoiceCard(cards, tr("Start with a small model"), about_);
    starterCard->addWidget(stage_);
    QHBoxLayout* controls = makeRow();
    controls->addWidget(starter_, 0, Qt::AlignLeft);
    controls->addWidget(progress_, 1);
    controls->addWidget(cancel_);
    starterCard->addLayout(controls);

    addChoiceCard(
        cards, tr("Open your own"),
        makeParagraph(tr("Choose a GGUF file, or drop one anywhere on this window. Even a large one opens at "
                         "once, and it is never changed."),
                      "muted"))
        ->addWidget(choose, 0, Qt::AlignLeft);
    layOutChoices(this, logo, tr("Welcome to Quantscope"),
                  tr("Look inside a GGUF model, and chat with it on this computer."), cards);

    connect(&workspace_, &Workspace::starterChanged, this, &WelcomePage::showStarter);
    connect(&services.jobs, &Jobs::changed, this, &WelcomePage::showStarter);
    showStarter();
}

void WelcomePage::showStarter() {
    const bool here = !workspace_.starterPaths().isEmpty();
    const QString name = QString::fromUtf8(library::starterRepository).section(u'/', -1);
    about_->setText(
        (here ? tr("%1 is on this computer, in F16, Q8_0, Q4_0 and Q4_K_M variants to explore and chat with.")
              : tr("Downloads %1 (about 260 MiB) from Hugging Face, and makes F16, Q8_0, Q4_0 and Q4_K_M "
                   "variants of it to explore and chat with."))
            .arg(name));
    starter_->setText(here ? tr("Open the starter model") : tr("Get the starter model"));

    const std::optional<JobStatus> status = workspace_.starterStatus();
    starter_->setVisible(!status);
    for (QWidget* part : std::initializer_list<QWidget*>{stage_, progress_, cancel_}) {
        part->setVisible(status.has_value());
    }
    if (!status) return;
    stage_->setText(status->text);
    showProgress(progress_, *status);
}

}  // namespace qs::ui
