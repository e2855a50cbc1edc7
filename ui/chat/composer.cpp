#include "chat/composer.h"

#include <QAbstractTextDocumentLayout>
#include <QAction>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QProgressBar>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr QLatin1String separator("\n\n");

}  // namespace

Composer::Composer(QAction* newChat)
    : editor_(new QPlainTextEdit),
      meter_(makeProgressBar(tr("Context in use"))),
      context_(makeLabel({}, "muted")),
      button_(makeButton({}, "primary")) {
    setRole(this, "card");
    setRole(editor_, "bare");
    setFocusProxy(editor_);
    editor_->setObjectName("message");
    editor_->setAccessibleName(tr("Message"));
    editor_->setPlaceholderText(tr("Write a message"));
    editor_->setTabChangesFocus(true);
    editor_->installEventFilter(this);
    context_->setObjectName("contextMeter");
    meter_->setFixedWidth(56);
    button_->setObjectName("send");
    button_->setMinimumWidth(68);

    const auto fitLines = [this](const QSizeF& size) {
        // A plain text document gives its height in lines.
        const int lines = std::clamp(qRound(size.height()), 2, 8);
        editor_->setFixedHeight(lines * (editor_->fontMetrics().lineSpacing() + 1) + 10);
    };
    fitLines({});
    connect(editor_->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            fitLines);
    connect(editor_, &QPlainTextEdit::textChanged, this, &Composer::refresh);
    connect(button_, &QPushButton::clicked, this, [this] {
        if (mode_ == Mode::CanStop) return emit stopRequested();
        submit();
    });

    QPushButton* fresh = makeButton(newChat->iconText());
    fresh->setObjectName("newChat");
    connect(fresh, &QPushButton::clicked, newChat, &QAction::trigger);

    QHBoxLayout* row = makeRow(nullptr, 0, 10);
    row->addWidget(fresh);
    row->addWidget(context_);
    row->addWidget(meter_);
    row->addStretch();
    row->addWidget(button_);
    QVBoxLayout* column = makeColumn(this, 0, 2);
    column->setContentsMargins(10, 8, gap, gap);
    column->addWidget(editor_);
    column->addLayout(row);
    showContext(0, 0);
    refresh();
}

void Composer::setMode(Mode mode) {
    mode_ = mode;
    refresh();
}

void Composer::showContext(int used, int length) {
    context_->setVisible(length > 0);
    meter_->setVisible(length > 0);
    used = std::min(used, length);
    context_->setText(tr("Context %1 / %2").arg(numberText(used), numberText(length)));
    meter_->setMaximum(std::max(length, 1));
    meter_->setValue(used);
}

void Composer::restore(const QString& message) {
    const QString typed = editor_->toPlainText();
    editor_->setPlainText(typed.isEmpty() ? message : message + separator + typed);
    editor_->moveCursor(QTextCursor::End);
}

void Composer::resubmit(const QString& message) {
    const QString typed = editor_->toPlainText();
    if (mode_ != Mode::CanSend || (typed != message && !typed.startsWith(message + separator))) return;
    editor_->setPlainText(typed.mid(message.size() + separator.size()));
    editor_->moveCursor(QTextCursor::End);
    emit submitted(message);
}

bool Composer::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress) return QFrame::eventFilter(watched, event);
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter) return false;
    if (key->modifiers() & Qt::ShiftModifier) {
        editor_->insertPlainText(u"\n"_qs);
        editor_->ensureCursorVisible();
    } else {
        submit();
    }
    return true;
}

void Composer::submit() {
    if (mode_ != Mode::CanSend || !button_->isEnabled()) return;
    const QString message = editor_->toPlainText();
    editor_->clear();
    emit submitted(message);
}

void Composer::refresh() {
    const bool stops = mode_ == Mode::CanStop;
    button_->setText(stops ? tr("Stop") : tr("Send"));
    button_->setToolTip(stops ? tr("Stop the reply (Esc)")
                              : tr("Enter sends. Shift+Enter starts a new line."));
    button_->setEnabled(stops || (mode_ == Mode::CanSend && !editor_->toPlainText().trimmed().isEmpty()));
}

}  // namespace qs::ui
