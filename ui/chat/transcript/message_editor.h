#pragma once

#include <QFrame>

namespace qs::ui {

/// Stands in for a message while the user changes it.
class MessageEditor : public QFrame {
    Q_OBJECT
public:
    /// A changed user's message is sent, and a changed reply only kept.
    MessageEditor(const QString& text, bool sends);

signals:
    void accepted(const QString& text);
    void cancelled();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

}  // namespace qs::ui
