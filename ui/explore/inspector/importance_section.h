#pragma once

#include "explore/importance/shown_importance.h"
#include "explore/inspector/section.h"
#include "explore/inspector/subject.h"

class QLabel;

namespace qs::ui {

class ColumnChart;
class MatrixPicker;

/// The importance of each column of a tensor, or of one of its experts. Hidden while there is no matrix.
class ImportanceSection : public Section {
    Q_OBJECT
public:
    ImportanceSection();

    void setSubject(const Subject& subject, ShownImportancePtr importance);

private:
    void showColumns();
    void describe(size_t column);

    MatrixPicker* matrix_;
    ColumnChart* chart_;
    QLabel* summary_;
    QLabel* caption_;
    ShownImportancePtr importance_;
    const quantize::ImportanceProfile* profile_ = nullptr;
    double mean_ = 0;  ///< Of the columns in the chart.
};

}  // namespace qs::ui
