#pragma once

#include "analysis/statistics_cache.h"

namespace qs::analysis {

/// Measures each readable tensor that `known` lacks, telling `onTensor` of each on the calling thread.
/// What it has measured goes to the cache, also when it is cancelled.
ModelStatistics measureModel(const gguf::File& file, ModelStatistics known, const Progress& progress = {},
                             const std::function<void(size_t tensor, const Statistics&)>& onTensor = {});

}  // namespace qs::analysis
