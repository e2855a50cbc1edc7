#pragma once

// Weights to blocks; see docs/encoders.md.

#include <span>

#include "quant/types.h"

namespace qs::cpu {
struct KernelSet;
}

namespace qs::encode {

bool canEncode(quant::Type type);

/// Encodes whole rows of finite weights on the calling thread. `columns` is a multiple of the block size.
/// `importance` holds each column's mean squared input, or nothing. Up to 16 blocks are encoded at once, so
/// pass many; the bytes do not depend on how rows are shared among calls.
void encodeRows(quant::Type type, std::span<const float> weights, size_t columns,
                std::span<const float> importance, uint8_t* blocks);

/// The same with a chosen instruction set.
void encodeRows(const cpu::KernelSet& kernels, quant::Type type, std::span<const float> weights,
                size_t columns, std::span<const float> importance, uint8_t* blocks);

}  // namespace qs::encode
