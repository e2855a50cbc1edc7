#include "chat/message_box.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QRegularExpression>
#include <QTextBlock>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

MessageBox::MessageBox(int mostLines) {
    setRole(this, "bare");
    setTabChangesFocus(true);
    const auto fitLines = [this, mostLines](const QSizeF& size) {
        // A plain text document gives its height in lines.
        const int lines = std::clamp(qRound(size.height()), 2, mostLines);
        setFixedHeight(lines * (fontMetrics().lineSpacing() + 1) + 10);
    };
    fitLines({});
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this, fitLines);
}

QString typedText(const QPlainTextEdit& box) {
    return box.document()->toRawText().replace(QChar::ParagraphSeparator, u'\n');
}

bool MessageBox::isBlank() const {
    static const QRegularExpression visible(u"\\S"_qs);
    return document()->find(visible).isNull();
}

void MessageBox::setText(const QString& text) {
    setPlainText(text);
    moveCursor(QTextCursor::End);
}

void MessageBox::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)
        return QPlainTextEdit::keyPressEvent(event);
    // While an input method is composing, Enter is its key.
    if (!textCursor().block().layout()->preeditAreaText().isEmpty()) return;
    if (!(event->modifiers() & Qt::ShiftModifier)) return emit submitted();
    insertPlainText(u"\n"_qs);
    ensureCursorVisible();
}

bool MessageBox::canInsertFromMimeData(const QMimeData* source) const {
    return source->hasUrls() || QPlainTextEdit::canInsertFromMimeData(source);
}

void MessageBox::insertFromMimeData(const QMimeData* source) {
    const QStringList paths = localFiles(*source);
    if (paths.isEmpty()) return QPlainTextEdit::insertFromMimeData(source);
    emit filesPasted(paths);
}

}  // namespace qs::ui
