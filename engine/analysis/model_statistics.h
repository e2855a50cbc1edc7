#pragma once

#include "analysis/statistics.h"

namespace qs::analysis {

/// What earlier passes measured of this file, unless it has changed since. Touches no tensor data.
ModelStatistics cachedStatistics(const gguf::File& file);

/// Measures each readable tensor that `known` lacks, telling `onTensor` of each on the calling thread.
/// What it has measured goes to the cache, also when it is cancelled.
ModelStatistics measureModel(const gguf::File& file, ModelStatistics known, const Progress& progress = {},
                             const std::function<void(size_t tensor, const Statistics&)>& onTensor = {});

}  // namespace qs::analysis
