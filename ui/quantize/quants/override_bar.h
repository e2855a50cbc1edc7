#pragma once

#include <QWidget>

#include "quantize/quants/workbench.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace qs::ui {

class PaintMap;

/// The type that painting and patterns give, and the ways back. Its actions() undo and redo.
class OverrideBar : public QWidget {
    Q_OBJECT
public:
    OverrideBar(Jobs& jobs, Workbench& bench, PaintMap& map);

    void setPaintable(bool paintable);
    bool isMatching() const { return matching_.busy(); }

private:
    /// Empty for the eraser.
    std::optional<quant::Type> type() const;
    void paint(const std::vector<int>& tensors);
    void applyPattern();
    void refresh();

    Workbench& bench_;
    Workbench::Stroke stroke_ = Workbench::Stroke::New;
    QWidget* controls_;
    QComboBox* type_;
    QLineEdit* pattern_;
    QLabel* state_;
    QAction* undo_;
    QAction* redo_;
    QAction* clear_;
    JobLane matching_;
};

}  // namespace qs::ui
