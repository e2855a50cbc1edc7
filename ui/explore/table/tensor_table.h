#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// Every tensor with its statistics, to sort, filter, group and select.
class TensorTable : public QWidget {
    Q_OBJECT
public:
    explicit TensorTable(Exploration& exploration);

    /// The tensors that pass the filter, in the order shown.
    std::vector<int> shownTensors() const;
};

}  // namespace qs::ui
