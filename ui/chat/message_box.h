#pragma once

#include <QPlainTextEdit>

namespace qs::ui {

/// Exactly as typed: toPlainText() would turn no-break spaces into plain ones.
QString typedText(const QPlainTextEdit& box);

/// A text box that grows with its text, in which Enter submits and Shift+Enter starts a new line.
class MessageBox : public QPlainTextEdit {
    Q_OBJECT
public:
    explicit MessageBox(int mostLines);

    QString text() const { return typedText(*this); }
    bool isBlank() const;
    void setText(const QString& text);

signals:
    void submitted();
    void filesPasted(const QStringList& paths);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool canInsertFromMimeData(const QMimeData* source) const override;
    void insertFromMimeData(const QMimeData* source) override;
};

}  // namespace qs::ui
