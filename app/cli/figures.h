#pragma once

// How the commands that measure tensors show their figures.

#include "analysis/statistics.h"
#include "base/json.h"

namespace qs::cli {

/// Six significant digits; a dash for NaN.
std::string figureText(double value);

/// Without statistics, the tensor's problem stands in their place.
Json statisticsJson(const gguf::Tensor& tensor, const std::optional<analysis::Statistics>& statistics);

/// These write to stderr.
void warnOfProblems(const gguf::File& file);
void warnOfOddValues(const gguf::Tensor& tensor, const analysis::Statistics& statistics);

}  // namespace qs::cli
