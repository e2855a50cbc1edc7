#pragma once

// How `quantize` shows a plan.

#include "base/json.h"
#include "quantize/write.h"

namespace qs::cli {

Json planJson(const quantize::Output& output);

/// The size, a map of the layers with a character for each tensor's type, and each type's share.
void printPlan(const gguf::File& source, const quantize::Output& output);

}  // namespace qs::cli
