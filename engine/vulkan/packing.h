#pragma once

// How weights lie on the device. matmul.h declares the parts that other files use.

#include "base/arithmetic.h"
#include "graph/ops.h"

namespace qs::vulkan {

/// Shaders unpack this many weights at a time.
constexpr uint32_t runSize = 32;
constexpr uint32_t runsOf(int columns) {
    return divideUp<uint32_t>(columns, runSize);
}

/// Blocks in a packed row. Floats count in runs, of which the last is padded with zeros.
uint32_t packedBlocks(const graph::Weight& weight);

/// A format's part of codebookBytes(); most have none.
struct CodebookPlace {
    size_t offset = 0;
    uint32_t bytes = 0;
};
CodebookPlace codebookOf(const quant::TypeInfo& type);

}  // namespace qs::vulkan
