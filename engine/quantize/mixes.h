#pragma once

#include "quantize/plan.h"

namespace qs::quantize {

/// The type that llama.cpp's mix of that name wants for each of the source's tensors, before any fallback.
/// Empty for those that are never quantized.
std::vector<std::optional<quant::Type>> mixTypes(const Source& source, const Recipe& recipe, bool calibrated);

}  // namespace qs::quantize
