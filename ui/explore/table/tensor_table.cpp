#include "explore/table/tensor_table.h"

namespace qs::ui {

TensorTable::TensorTable(Exploration&) {}

std::vector<int> TensorTable::shownTensors() const {
    return {};
}

}  // namespace qs::ui
