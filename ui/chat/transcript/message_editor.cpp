#include "chat/transcript/message_editor.h"

#include <QGuiApplication>

#include "chat/message_box.h"
#include "common/widgets.h"

namespace qs::ui {

MessageEditor::MessageEditor(const QString& text, bool sends)
    : box_(new MessageBox(16)), accept_(makeButton(sends ? tr("Save and send") : tr("Save"), "primary")) {
    setRole(this, "card");
    box_->setAccessibleName(tr("Edited message"));
    box_->setAcceptDrops(false);
    box_->setText(text);
    box_->installEventFilter(this);
    setFocusProxy(box_);

    QPushButton* cancel = makeButton(tr("Cancel"));
    connect(cancel, &QPushButton::clicked, this, &MessageEditor::cancelled);
    connect(box_, &MessageBox::submitted, accept_, &QPushButton::click);
    connect(box_, &MessageBox::textChanged, this, [this] { allow(accepts_); });
    connect(accept_, &QPushButton::clicked, this, [this] {
        QGuiApplication::inputMethod()->commit();
        emit accepted(box_->text());
    });

    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(makeLine(tr("The original stays as a branch."), "caption"), 1);
    row->addWidget(cancel);
    row->addWidget(accept_);
    QVBoxLayout* column = makeColumn(this, 10, 4);
    column->addWidget(box_);
    column->addLayout(row);
}

void MessageEditor::allow(bool accepts) {
    accepts_ = accepts;
    accept_->setEnabled(accepts && !box_->isBlank());
}

bool MessageEditor::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
        return false;
    emit cancelled();
    return true;
}

}  // namespace qs::ui
