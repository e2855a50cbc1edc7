#pragma once

// Importance matrices; see docs/importance.md.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::quantize {

/// Follows a weight's name in that of the tensor that holds its squares.
constexpr const char* squaresSuffix = ".in_sum2";

/// What one weight tensor was multiplied by.
struct InputSums {
    std::vector<float> squares;  ///< Summed over inputs: [columns, matrices], with a matrix per expert.
    /// Inputs seen by each matrix. The legacy form has one count for all, so only the weight tells its
    /// columns.
    std::vector<float> counts;

    /// Each column's mean square, in the same order; 1 for a matrix that saw nothing.
    std::vector<float> means() const;
};

struct Importance {
    std::map<std::string, InputSums> tensors;  ///< By the weight's name.
    std::vector<std::string> datasets;
    uint32_t chunks = 0;
    uint32_t chunkTokens = 0;  ///< 0 if the file does not tell.
    std::string model = {};    ///< The name of the model that it was measured on; llama.cpp records none.

    /// Null unless there are sums of that name, with one for each column of each of the weight's matrices.
    const InputSums* find(const gguf::Tensor& weight) const;
};

/// What shows that the matrix was made for a model of another shape; empty if nothing does.
std::string whyForeign(const Importance& importance, const gguf::File& model);

/// Reads the GGUF form or the legacy one. Every value is then finite and not negative.
Importance readImportance(const std::filesystem::path& path);
Importance readImportance(const gguf::File& file);
void writeImportance(const Importance& importance, const std::filesystem::path& path);
/// About what the sums for a model take, in RAM or in a file.
uint64_t importanceBytes(const gguf::File& model);

}  // namespace qs::quantize
