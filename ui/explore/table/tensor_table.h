#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;
class FilterTable;

/// Every tensor with its statistics, to sort, filter, group and select. Its actions() join the rows' menu.
class TensorTable : public QWidget {
    Q_OBJECT
public:
    explicit TensorTable(Exploration& exploration);

    /// The tensors that pass the filter, in the order shown.
    std::vector<int> shownTensors() const;

private:
    FilterTable* table_;
};

}  // namespace qs::ui
