#pragma once

#include "gguf/structure.h"

namespace qs::runtime {

/// What a layer remembers of one sequence, as a count of numbers.
struct LayerMemory {
    double keys = 0;    ///< For each position.
    double values = 0;  ///< Likewise. Latent attention has none.
    double window = 0;  ///< How far back it looks; 0 for all the way.
    double state = 0;   ///< A recurrent layer's floats, however long the sequence.
};

/// The count under `key`, or an array's for that layer. Empty for anything that is not a plausible count.
std::optional<double> statedCount(const gguf::Metadata& metadata, const std::string& key, size_t layer = 0);

/// For any architecture, as far as its metadata and the names of its tensors tell.
std::vector<LayerMemory> readLayerMemory(const gguf::File& file, const gguf::Structure& structure,
                                         int layers);

}  // namespace qs::runtime
