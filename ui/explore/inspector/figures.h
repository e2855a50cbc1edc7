#pragma once

#include <QWidget>

#include "analysis/statistics.h"

class QLabel;

namespace qs::ui {

/// A tensor's statistics, in two columns.
class Figures : public QWidget {
    Q_OBJECT
public:
    Figures();

    /// Shows dots while there are none.
    void setStatistics(const std::optional<analysis::Statistics>& statistics);

private:
    QList<QLabel*> values_;
};

}  // namespace qs::ui
