#include "chat/empty_chat.h"

#include "common/widgets.h"
#include "common/workspace.h"

namespace qs::ui {

EmptyChat::EmptyChat(Workspace& workspace)
    : workspace_(workspace),
      title_(makeParagraph({}, "title")),
      hint_(makeParagraph({}, "muted")),
      starter_(makeButton({}, "primary")) {
    QVBoxLayout* lines = makeColumn(this, 2 * gap, 6);
    lines->addStretch();
    for (QLabel* line : {title_, hint_}) {
        line->setAlignment(Qt::AlignCenter);
        lines->addWidget(line);
    }
    lines->addSpacing(6);
    lines->addWidget(starter_, 0, Qt::AlignHCenter);
    lines->addStretch();
    connect(starter_, &QPushButton::clicked, &workspace, &Workspace::openStarter);
    connect(&workspace, &Workspace::starterChanged, this, &EmptyChat::refresh);
}

void EmptyChat::showState(bool runs) {
    runs_ = runs;
    refresh();
}

void EmptyChat::refresh() {
    const bool isOpen = workspace_.current() != nullptr;
    title_->setText(!isOpen ? tr("No model is open")
                    : runs_ ? tr("Ask anything")
                            : tr("This file is not loaded"));
    hint_->setText(!isOpen ? tr("Open a GGUF file, or choose an earlier chat.")
                   : runs_ ? tr("The model runs on this computer. Nothing you write leaves it.")
                           : tr("You can still look inside it on the Explore page."));
    starter_->setVisible(!isOpen);
    starter_->setEnabled(!workspace_.starterStatus());
    starter_->setText(workspace_.starterPaths().isEmpty() ? tr("Download the starter model")
                                                          : tr("Open the starter model"));
}

}  // namespace qs::ui
