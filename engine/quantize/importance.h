#pragma once

// Importance matrices; see docs/importance.md.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/progress.h"

namespace qs::quantize {

/// What one weight tensor was multiplied by.
struct InputSums {
    std::vector<float> squares;  ///< Summed over inputs: [columns, matrices], with a matrix per expert.
    std::vector<float> counts;   ///< Inputs seen by each matrix.

    /// Each column's mean square, in the same order; 1 for a matrix that saw nothing.
    std::vector<float> means() const;
};

struct Importance {
    std::map<std::string, InputSums> tensors;  ///< By the weight's name.
    std::vector<std::string> datasets;
    uint32_t chunks = 0;
    uint32_t chunkTokens = 0;
};

/// Reads the GGUF form or the legacy one.
Importance readImportance(const std::filesystem::path& path);
void writeImportance(const Importance& importance, const std::filesystem::path& path);

}  // namespace qs::quantize
