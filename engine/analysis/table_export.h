#pragma once

#include "analysis/statistics.h"

namespace qs::analysis {

/// Every key as one JSON object, with arrays in full. Refuses to write over any of the file's shards.
void exportMetadata(const gguf::File& file, const std::filesystem::path& output,
                    const Progress& progress = {});

/// A CSV row for each of `tensors`, which are indices into the file's. Figures that `statistics` lacks are
/// left empty. Refuses to write over any of the file's shards.
void exportTable(const gguf::File& file, const ModelStatistics& statistics, std::span<const int> tensors,
                 const std::filesystem::path& output, const Progress& progress = {});

}  // namespace qs::analysis
