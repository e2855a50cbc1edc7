#pragma once

#include <functional>

#include "convert/safetensors.h"

namespace qs::convert {

/// An order of rows or columns. The source has `groups` groups of `members` runs, each `size` long. The
/// result has every group's first run, then every group's second, and so on. It starts at `first`, and
/// repeats.
struct Shuffle {
    uint64_t groups = 1;
    uint64_t members = 1;
    uint64_t size = 1;
    uint64_t first = 0;

    bool changesOrder() const { return groups > 1 && members > 1; }

    uint64_t sourceOf(uint64_t index) const {
        if (index < first || !changesOrder()) return index;
        const uint64_t run = (index - first) / size % (groups * members);
        return index - run * size + (run % groups * members + run / groups) * size;
    }
};

/// Rows of a checkpoint's tensor. A vector is a column here, so that a bias is ordered like its matrix.
struct Piece {
    SourceTensor source;
    uint64_t firstRow = 0;
    uint64_t rows = 0;
    Shuffle rowOrder = {};
};

/// How one tensor of the GGUF file is made.
struct TensorRule {
    std::string name;
    std::vector<uint64_t> shape;  ///< In PyTorch's order.
    std::vector<Piece> pieces;    ///< End to end.
    Shuffle columnOrder = {};
    std::function<float(float)> adjust = {};  ///< Applied to each weight.
    bool needsF32 = false;                    ///< Like a vector, though it is a matrix.

    uint64_t columns() const { return shape.size() == 1 ? 1 : shape.back(); }
};

}  // namespace qs::convert
