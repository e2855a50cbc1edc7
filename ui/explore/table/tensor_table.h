#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;
class FilterTable;
class ImportanceOverlay;

/// Every tensor with its statistics, to sort, filter, group and select. Its actions() join the rows' menu.
class TensorTable : public QWidget {
    Q_OBJECT
public:
    TensorTable(Exploration& exploration, const ImportanceOverlay& overlay);

    /// The tensors that pass the filter, in the order shown.
    std::vector<int> shownTensors() const;

private:
    void showImportance(bool shown);

    FilterTable* table_;
    bool showsImportance_ = false;
};

}  // namespace qs::ui
