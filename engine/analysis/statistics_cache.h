#pragma once

#include "analysis/statistics.h"

namespace qs::analysis {

/// What earlier passes measured of this file, unless it has changed since. Touches no tensor data.
ModelStatistics cachedStatistics(const gguf::File& file);

/// Keeps figures with defaultBins for cachedStatistics(). A cache that cannot be written is done without.
void cacheStatistics(const gguf::File& file, const ModelStatistics& statistics);

}  // namespace qs::analysis
