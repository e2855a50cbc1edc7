#include "explore/tokenizer/sample_editor.h"

#include <QMimeData>

#include "common/texts.h"

namespace qs::ui {
namespace {

/// Qt lays a paste out on the UI thread.
constexpr qsizetype longestEditable = 10'000;
constexpr qsizetype shownOfKept = 2'000;
/// Tokenizing cannot be stopped half way, and takes many times the text's size in memory.
constexpr qsizetype longestSample = 2'000'000;

}  // namespace

SampleEditor::SampleEditor() {
    setAccessibleName(tr("Text to tokenize"));
    setPlaceholderText(tr("Type or paste text to see its tokens"));
    setTabChangesFocus(true);
}

QString SampleEditor::wholeText() const {
    if (isAbridged()) return kept_;
    // toPlainText() would turn no-break spaces into ordinary ones, which are other tokens.
    return document()
        ->toRawText()
        .replace(QChar::ParagraphSeparator, u'\n')
        .replace(QChar::LineSeparator, u'\n');
}

void SampleEditor::clearText() {
    const bool wasAbridged = isAbridged();
    kept_.clear();
    setReadOnly(false);
    if (wasAbridged) return clear();
    // This way it can be undone.
    selectAll();
    textCursor().removeSelectedText();
}

void SampleEditor::insertFromMimeData(const QMimeData* source) {
    QString pasted = source->text();
    const QTextCursor cursor = textCursor();
    QString whole = wholeText();
    const qsizetype replaced = cursor.selectionEnd() - cursor.selectionStart();
    const qsizetype length = whole.size() - replaced + pasted.size();
    if (length <= longestEditable) return QPlainTextEdit::insertFromMimeData(source);
    if (length > longestSample) {
        emit refused(tr("Not pasted: the limit here is %1 characters. quantscope-cli tokenize takes more.")
                         .arg(numberText(longestSample)));
        return;
    }
    // Line ends are as the editor would have made them.
    kept_ = whole.replace(cursor.selectionStart(), replaced, pasted.replace(u"\r\n"_qs, u"\n"_qs));
    setReadOnly(true);
    setPlainText(shortened(kept_, shownOfKept));
}

}  // namespace qs::ui
