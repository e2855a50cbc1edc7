#include "chat/transcript/prompt_dialog.h"

#include <QPlainTextEdit>

#include "chat/transcript/reply_facts.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {

PromptDialog::PromptDialog(const chats::Conversation& chat, chats::Id reply, QWidget* parent)
    : QDialog(parent) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("The prompt"));
    const QString prompt = fromUtf8(chat.promptOf(reply));
    auto* view = new QPlainTextEdit(prompt);
    setRole(view, "code");
    view->setAccessibleName(tr("Prompt"));
    view->setFont(fixedFont());
    view->setReadOnly(true);
    view->moveCursor(QTextCursor::End);

    QPushButton* copy = makeButton(tr("Copy"));
    QPushButton* close = makeButton(tr("Close"), "primary");
    connect(copy, &QPushButton::clicked, this, [prompt, copy] { copyAndConfirm(prompt, copy); });
    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(makeParagraph(tr("Control tokens within messages were read as plain text."), "caption"),
                   1);
    row->addWidget(copy);
    row->addWidget(close);

    QVBoxLayout* column = makeColumn(this, gap, 8);
    column->addWidget(makeParagraph(joinFacts(ReplyFacts(chat.at(reply)).details.split(u'\n')), "muted"));
    column->addWidget(view, 1);
    column->addLayout(row);
    close->setDefault(true);
    resize(parent->window()->size() * 0.65);
}

}  // namespace qs::ui
