#pragma once

#include <QWidget>

#include "common/table_rows.h"
#include "compare/lineup.h"

class QVBoxLayout;

namespace qs::ui {

class FilterTable;
class Segments;

/// The metadata values, or the tensor types, that are not the same in all variants.
class DifferencesTab : public QWidget {
    Q_OBJECT
public:
    DifferencesTab(Jobs& jobs, const Lineup& lineup);

private:
    void rebuild();
    void fill();

    Jobs& jobs_;
    const Lineup& lineup_;
    QVBoxLayout* card_;
    QList<TableColumn> columns_;
    FilterTable* table_ = nullptr;
    Segments* kind_ = nullptr;
    JobLane lane_;
};

}  // namespace qs::ui
