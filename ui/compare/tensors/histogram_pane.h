#pragma once

#include <QWidget>

#include "compare/lineup.h"

class QLabel;

namespace qs::ui {

class HistogramChart;
class Legend;
class NoteOr;
class OverlayChart;

/// One tensor's values in the reference and the selected variant, and their difference.
class HistogramPane : public QWidget {
    Q_OBJECT
public:
    HistogramPane(Jobs& jobs, const Lineup& lineup);

    /// `figures` is a line about its error.
    void showTensor(const QString& name, const QString& figures);

private:
    const Lineup& lineup_;
    QLabel* name_;
    QLabel* figures_;
    Legend* legend_;
    OverlayChart* values_;
    HistogramChart* difference_;
    NoteOr* charts_;
    JobLane lane_;
};

}  // namespace qs::ui
