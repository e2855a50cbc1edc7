#include "explore/importance/importance_menu.h"

#include <QFileInfo>

#include "common/texts.h"
#include "common/widgets.h"
#include "common/workspace.h"
#include "explore/importance/importance_overlay.h"
#include "explore/importance/shown_importance.h"

namespace qs::ui {

ImportanceMenu::ImportanceMenu(ImportanceOverlay& overlay, const Workspace& workspace, QWidget* parent)
    : QMenu(parent), overlay_(overlay), workspace_(workspace) {
    connect(this, &QMenu::aboutToShow, this, &ImportanceMenu::fill);
}

void ImportanceMenu::fill() {
    clear();
    if (!workspace_.current()) return;
    if (workspace_.current()->file->kind() == gguf::Kind::Imatrix) {
        addAction(tr("To lay it over its model, open that and choose it here"))->setEnabled(false);
    } else {
        addChoices();
    }
    if (!overlay_.shown()) return;
    addSeparator();
    for (const QString& fact : overlay_.shown()->facts()) addAction(plainCaption(fact))->setEnabled(false);
}

void ImportanceMenu::addChoices() {
    addAction(tr("&Load an importance matrix…"), this, [this] {
        askForFiles(parentWidget(), tr("Load an importance matrix"),
                    QFileInfo(workspace_.current()->path).path(), false,
                    [this](const QStringList& paths) { overlay_.load(paths.value(0)); });
    });
    for (const ModelPtr& open : workspace_.models()) {
        if (open->file->kind() != gguf::Kind::Imatrix) continue;
        addAction(tr("Use %1").arg(plainCaption(open->fileName)), this,
                  [this, path = open->path] { overlay_.load(path); });
    }
    if (overlay_.shown()) addAction(tr("&Remove the matrix"), &overlay_, &ImportanceOverlay::unload);
}

}  // namespace qs::ui
