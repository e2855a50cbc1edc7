#pragma once

// An importance matrix in the terms that people look at it in.

#include "quantize/importance.h"

namespace qs::quantize {

/// What a matrix says of one weight.
struct ImportanceProfile {
    const InputSums* sums = nullptr;
    size_t matrices = 1;
    size_t idleMatrices = 0;
    std::vector<float> columns = {};  ///< Each one's mean square, over the inputs of all the matrices.
    double mean = 0;                  ///< Of those.
    double topShare = 0;              ///< Of their sum, what the largest hundredth of them holds; NaN of 0.

    double inputsOf(size_t matrix) const;
    /// Empty for a matrix that saw nothing.
    std::vector<float> columnsOf(size_t matrix) const;
};

/// For each tensor of a model, or of the file that the matrix was read from; empty where it has no sums.
/// `importance` must outlive them.
std::vector<std::optional<ImportanceProfile>> profilesOf(const Importance& importance,
                                                         const gguf::File& file);

}  // namespace qs::quantize
