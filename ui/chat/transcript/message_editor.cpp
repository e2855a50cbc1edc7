#include "chat/transcript/message_editor.h"

#include <QGuiApplication>

#include "chat/message_box.h"
#include "common/widgets.h"

namespace qs::ui {

MessageEditor::MessageEditor(const QString& text, bool sends) {
    setRole(this, "card");
    auto* box = new MessageBox(16);
    box->setAccessibleName(tr("Edited message"));
    box->setAcceptDrops(false);
    box->setText(text);
    box->installEventFilter(this);
    setFocusProxy(box);

    QPushButton* cancel = makeButton(tr("Cancel"));
    QPushButton* accept = makeButton(sends ? tr("Save and send") : tr("Save"), "primary");
    connect(cancel, &QPushButton::clicked, this, &MessageEditor::cancelled);
    connect(box, &MessageBox::submitted, accept, &QPushButton::click);
    connect(box, &MessageBox::textChanged, this, [box, accept] { accept->setEnabled(!box->isBlank()); });
    connect(accept, &QPushButton::clicked, this, [this, box] {
        QGuiApplication::inputMethod()->commit();
        emit accepted(box->text());
    });

    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(makeLine(tr("The original stays as a branch."), "caption"), 1);
    row->addWidget(cancel);
    row->addWidget(accept);
    QVBoxLayout* column = makeColumn(this, 10, 4);
    column->addWidget(box);
    column->addLayout(row);
}

bool MessageEditor::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
        return false;
    emit cancelled();
    return true;
}

}  // namespace qs::ui
