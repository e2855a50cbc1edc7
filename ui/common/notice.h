#pragma once

#include <QFrame>
#include <functional>

class QComboBox;
class QHBoxLayout;
class QLabel;

namespace qs::ui {

/// A message inside the page, with the ways on. Hidden until it has something to say.
class Notice : public QFrame {
    Q_OBJECT
public:
    enum class Dismissal : uint8_t { ByUser, Never };

    Notice(const QString& name, Dismissal dismissal);

    /// Replaces the text and withdraws any offer.
    void say(const QString& text);
    QString text() const;
    /// Adds a button after any others. With `choices` there is a list too, and `action` is told the one
    /// picked.
    void offer(const QString& caption, std::function<void(const QString& choice)> action,
               const QStringList& choices = {});

private:
    QLabel* text_;
    QComboBox* choices_;
    QHBoxLayout* beside_;
    QHBoxLayout* below_;
    QWidgetList offers_;
};

}  // namespace qs::ui
