#pragma once

#include <QFrame>
#include <functional>

class QComboBox;
class QLabel;
class QPushButton;

namespace qs::ui {

/// A message inside the page, with at most one way on. Hidden until it has something to say.
class Notice : public QFrame {
    Q_OBJECT
public:
    enum class Dismissal : uint8_t { ByUser, Never };

    Notice(const QString& name, Dismissal dismissal);

    /// Replaces the text and withdraws any offer.
    void say(const QString& text);
    QString text() const;
    /// Adds a button. With `choices` it gets a list too, and `action` is told the one picked.
    void offer(const QString& caption, std::function<void(const QString& choice)> action,
               const QStringList& choices = {});

private:
    QLabel* text_;
    QComboBox* choices_;
    QPushButton* button_;
    std::function<void(const QString&)> action_;
};

}  // namespace qs::ui
