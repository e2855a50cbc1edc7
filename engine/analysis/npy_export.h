#pragma once

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::analysis {

/// Streams a tensor into a .npy file in NumPy's dimension order: float32, or its own type for integers and
/// F64. Refuses to write over any of the file's shards.
void exportNpy(const gguf::File& file, const gguf::Tensor& tensor, const std::filesystem::path& output,
               const Progress& progress = {});

}  // namespace qs::analysis
