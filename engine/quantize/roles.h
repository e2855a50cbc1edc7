#pragma once

// What a tensor's name means to the recipes.

#include "quantize/plan.h"

namespace qs::quantize {

enum class Role { Head, Embedding, Query, Key, Value, AttentionOutput, Gate, Up, Down, Other };

/// Fused projections that hold the values count as values.
Role roleOf(std::string_view name);

/// False for vectors, integers, and the small or delicate matrices that engines read only as floats.
bool isQuantizable(const SourceTensor& tensor, std::string_view architecture);

/// Whether every recipe gives this tensor 8 bits at least.
bool keepsEightBits(std::string_view name, std::string_view architecture);

}  // namespace qs::quantize
