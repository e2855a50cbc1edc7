#pragma once

// Weights to blocks; see docs/encoders.md.

#include <span>

#include "quant/types.h"

namespace qs::encode {

bool canEncode(quant::Type type);

/// Encodes whole rows of finite weights on the calling thread. `columns` is a multiple of the block size.
/// `importance` holds each column's mean squared input, or nothing.
void encodeRows(quant::Type type, std::span<const float> weights, size_t columns,
                std::span<const float> importance, uint8_t* blocks);

}  // namespace qs::encode
