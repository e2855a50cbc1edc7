#pragma once

#include <QWidget>

class QButtonGroup;

namespace qs::ui {

/// A few captions in a row, of which one is chosen. The first is at the start.
class Segments : public QWidget {
    Q_OBJECT
public:
    Segments(const QString& accessibleName, const QStringList& captions);

    int chosen() const;
    /// -1 for none.
    void choose(int index);
    void setSegmentEnabled(int index, bool enabled);

signals:
    void chosenChanged(int index);

private:
    QButtonGroup* buttons_;
};

}  // namespace qs::ui
