#include "shell/header.h"

#include <QLocale>
#include <QMenu>
#include <QToolButton>

#include "base/units.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "common/workspace.h"

namespace qs::ui {
namespace {

QString kindText(gguf::Kind kind) {
    switch (kind) {
        case gguf::Kind::Projector:
            return Header::tr("Projector");
        case gguf::Kind::Adapter:
            return Header::tr("Adapter");
        case gguf::Kind::Imatrix:
            return Header::tr("Importance matrix");
        case gguf::Kind::Model:
            break;
    }
    return {};
}

QStringList factsOf(const Model& model) {
    const gguf::Summary& summary = model.summary;
    QStringList facts{kindText(model.file->kind()), fromUtf8(summary.architecture)};
    if (summary.weights > 0) {
        facts << Header::tr("%1 weights").arg(fromUtf8(formatCount(summary.weights)))
              << fromUtf8(summary.recipe)
              << Header::tr("%1 bits/weight").arg(QLocale().toString(summary.bitsPerWeight, 'f', 2));
    }
    facts << bytesText(model.file->fileBytes());
    facts.removeAll(QString());
    return facts;
}

}  // namespace

Header::Header(Workspace& workspace, QAction* open, QAction* close, QMenu* mainMenu)
    : workspace_(workspace),
      close_(close),
      name_(makeButton({}, "model")),
      menu_(new QMenu(name_)),
      chips_(makeRow(nullptr, 0, 8)) {
    setRole(this, "header");
    name_->setObjectName("modelName");
    name_->setAccessibleDescription(tr("Switches between the open files"));
    name_->setMenu(menu_);
    menu_->setToolTipsVisible(true);
    connect(menu_, &QMenu::aboutToShow, this, &Header::fillMenu);

    QPushButton* openButton = makeButton(tr("Open…"));
    connect(openButton, &QPushButton::clicked, open, &QAction::trigger);
    auto* more = new QToolButton;
    more->setIcon(themedIcon(u"three-dots"_qs));
    more->setAccessibleName(tr("Menu"));
    more->setToolTip(tr("Menu (F10)"));
    connect(more, &QToolButton::clicked, mainMenu, [more, mainMenu] {
        // Right edges line up, so that the menu stays inside the window.
        mainMenu->popup(
            more->mapToGlobal(QPoint(more->width() - mainMenu->sizeHint().width(), more->height())));
    });
    addAction(tr("Menu"), Qt::Key_F10, more, &QToolButton::click);

    QHBoxLayout* row = makeRow(this, 0, 8);
    row->setContentsMargins(gap, 10, gap, 10);
    row->addWidget(name_);
    row->addLayout(chips_);
    row->addStretch();
    row->addWidget(openButton);
    row->addWidget(more);

    connect(&workspace, &Workspace::currentChanged, this, &Header::showModel);
    showModel();
}

void Header::showModel() {
    while (const QLayoutItem* chip = chips_->itemAt(0)) delete chip->widget();
    const ModelPtr& model = workspace_.current();
    name_->setText(model ? plainCaption(shortened(fromUtf8(model->summary.name), 40)) : tr("No model"));
    name_->setToolTip(model ? plainToolTip(model->path) : QString());
    if (!model) return;
    for (const QString& fact : factsOf(*model)) {
        chips_->addWidget(makeLabel(shortened(fact, 24).simplified(), "chip"), 0, Qt::AlignVCenter);
    }
}

void Header::fillMenu() {
    menu_->clear();
    QStringList openNames;
    for (const ModelPtr& model : workspace_.models()) {
        QAction* entry =
            menu_->addAction(plainCaption(model->fileName) + u'\t' + bytesText(model->file->fileBytes()),
                             this, [this, path = model->path] { workspace_.show(path); });
        entry->setToolTip(plainToolTip(model->path));
        entry->setCheckable(true);
        entry->setChecked(model == workspace_.current());
        openNames << model->fileName;
    }
    menu_->addSeparator();
    for (const QString& path : workspace_.starterPaths()) {
        const QString name = fromPath(toPath(path).filename());
        if (openNames.contains(name)) continue;
        menu_->addAction(plainCaption(name) + u'\t' + tr("Starter"), this,
                         [this, path] { workspace_.open({path}); });
    }
    if (workspace_.starterPaths().isEmpty()) {
        menu_->addAction(tr("&Download the starter model"), &workspace_, &Workspace::openStarter)
            ->setEnabled(!workspace_.starterStatus());
    }
    menu_->addSeparator();
    if (workspace_.current()) menu_->addAction(close_);
}

}  // namespace qs::ui
