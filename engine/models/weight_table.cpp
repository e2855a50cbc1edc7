#include "models/weight_table.h"

#include <limits>

#include "base/error.h"
#include "gguf/layout.h"

namespace qs::models {

bool isBesideTheModel(const gguf::Tensor& tensor) {
    return tensor.name.starts_with("v.") || tensor.name.starts_with("a.") || tensor.name.starts_with("mm.");
}

WeightTable weightsOf(const gguf::File& file) {
    WeightTable table = shapesOf(file);
    for (auto& [name, weight] : table) {
        if (weight.rows == 0) throw Error("Tensor {} is empty, or too large to be a weight.", name);
        weight.data = file.data(*file.find(name)).data();
    }
    return table;
}

WeightTable shapesOf(const gguf::File& file) {
    WeightTable table;
    for (const gguf::Tensor& tensor : file.tensors()) {
        if (isBesideTheModel(tensor)) continue;
        uint64_t columns = gguf::rowLength(tensor.shape);
        uint64_t rows = columns == 0 ? 0 : tensor.elements() / columns;
        if (rows == 0 || rows > std::numeric_limits<int>::max() || columns > maxSide) columns = rows = 0;
        table.insert(
            {tensor.name, {tensor.name, tensor.type, static_cast<int>(columns), static_cast<int>(rows)}});
    }
    return table;
}

graph::Weight rowsOf(graph::Weight weight, int first, int count) {
    if (weight.data) weight.data += first * weight.rowBytes();
    weight.firstRow += first;
    weight.rows = count;
    return weight;
}

}  // namespace qs::models
