#pragma once

#include "gguf/file.h"

namespace qs::gguf {

/// Where a tensor belongs in its model, as far as its name and shape tell.
struct Place {
    int stack = -1;        ///< An index into Structure::stacks, or -1 outside the layers.
    int layer = -1;        ///< As numbered in the name.
    uint64_t experts = 0;  ///< How many the tensor holds along its last dimension; 0 if it holds none.
};

/// A run of numbered layers. A file with a vision tower, or a diffusion model, has several.
struct Stack {
    std::string name;  ///< What comes before the layer's number: "blk", "v.blk", "double_blocks".
};

struct Structure {
    std::vector<Stack> stacks;
    std::vector<Place> places;  ///< In the order of File::tensors().
};

/// From the header alone, for any architecture.
Structure structureOf(const File& file);

}  // namespace qs::gguf
