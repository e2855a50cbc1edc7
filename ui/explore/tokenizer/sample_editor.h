#pragma once

#include <QPlainTextEdit>

namespace qs::ui {

/// A text box that takes a large paste at once: it keeps the text aside and shows only the start, read-only.
class SampleEditor : public QPlainTextEdit {
    Q_OBJECT
public:
    SampleEditor();

    QString wholeText() const;
    bool isAbridged() const { return !kept_.isEmpty(); }
    void clearText();

signals:
    void refused(const QString& reason);

protected:
    void insertFromMimeData(const QMimeData* source) override;

private:
    QString kept_;
};

}  // namespace qs::ui
