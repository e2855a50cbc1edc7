#pragma once

#include <QFrame>

class QPushButton;

namespace qs::ui {

class MessageBox;

/// Stands in for a message while the user changes it.
class MessageEditor : public QFrame {
    Q_OBJECT
public:
    /// A changed user's message is sent, and a changed reply only kept.
    MessageEditor(const QString& text, bool sends);

    void allow(bool accepts);

signals:
    void accepted(const QString& text);
    void cancelled();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    MessageBox* box_;
    QPushButton* accept_;
    bool accepts_ = true;
};

}  // namespace qs::ui
