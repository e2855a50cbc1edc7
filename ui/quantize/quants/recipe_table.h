#pragma once

#include <QWidget>

class QTableWidget;

namespace qs::ui {

class Workbench;
struct Preview;

/// The source and each recipe, with what it would come to. Ticked ones are written, and the selected one
/// shown.
class RecipeTable : public QWidget {
    Q_OBJECT
public:
    enum Column { Name, Size, Bits, Fit };

    explicit RecipeTable(Workbench& bench);

    /// A sentence for a newcomer on what to expect.
    static QString character(const Preview& preview);

protected:
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    void showRow(int row, const Preview& preview);

    Workbench& bench_;
    QTableWidget* table_;
};

}  // namespace qs::ui
