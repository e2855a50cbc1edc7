#pragma once

#include <QWidget>

#include "runtime/budget.h"

namespace qs::ui {

class FigureTable;

/// A budget as stacked bars and a table. Memory that the GPU shares with the CPU has one bar.
class MemoryView : public QWidget {
    Q_OBJECT
public:
    MemoryView();

    void setBudget(const runtime::Budget& budget, bool withGpu);

protected:
    void changeEvent(QEvent* event) override;

private:
    class Gauge;

    runtime::Budget budget_;
    bool withGpu_ = false;
    Gauge* vram_;
    Gauge* ram_;
    FigureTable* table_;
};

}  // namespace qs::ui
