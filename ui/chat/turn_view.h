#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace qs::ui {

class MessageText;

/// A user's message and the reply to it.
class TurnView : public QWidget {
    Q_OBJECT
public:
    explicit TurnView(const QString& message);

    QString reply() const { return replyText_; }
    /// Stands in for the reply until its first text.
    void showWaiting(const QString& text);
    void append(const QString& text);
    void finish(const QString& facts, const QStringList& warnings);
    /// Marks a turn that the model no longer sees.
    void setDropped(bool dropped);

private:
    QString replyText_;
    QLabel* dropped_;
    QLabel* waiting_;
    MessageText* reply_;
    QLabel* warnings_;
    QPushButton* copy_;
    QLabel* facts_;
};

}  // namespace qs::ui
