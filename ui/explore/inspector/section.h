#pragma once

#include <QWidget>

class QHBoxLayout;
class QPushButton;
class QVBoxLayout;

namespace qs::ui {

/// A part of the inspector under a heading. Folding it gives its room to the others.
class Section : public QWidget {
    Q_OBJECT
public:
    explicit Section(const QString& heading);

protected:
    void setHeading(const QString& heading);
    /// To the right of the heading.
    QHBoxLayout* controls() const { return controls_; }
    QVBoxLayout* body() const { return body_; }

private:
    QPushButton* heading_;
    QHBoxLayout* controls_;
    QVBoxLayout* body_;
};

}  // namespace qs::ui
