#include "models/weight_table.h"

#include "base/error.h"
#include "gguf/layout.h"

namespace qs::models {

WeightTable weightsOf(const gguf::File& file) {
    constexpr uint64_t maxSide = 1 << 24;
    WeightTable table;
    for (const gguf::Tensor& tensor : file.tensors()) {
        const std::string& name = tensor.name;
        if (name.starts_with("v.") || name.starts_with("a.") || name.starts_with("mm.")) continue;
        const uint64_t columns = gguf::rowLength(tensor.shape);
        const uint64_t rows = columns == 0 ? 0 : tensor.elements() / columns;
        if (rows == 0 || rows > maxSide || columns > maxSide) {
            throw Error("Tensor {} is empty, or has more than {} rows or columns.", name, maxSide);
        }
        table[name] = {name, tensor.type, static_cast<int>(columns), static_cast<int>(rows),
                       file.data(tensor).data()};
    }
    return table;
}

}  // namespace qs::models
