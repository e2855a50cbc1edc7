#pragma once

#include "analysis/heat_map.h"

namespace qs::analysis {

/// One block as the file holds it, and what it decodes to. Plain numbers come in runs of 32, without a
/// coding.
struct Block {
    Position start;
    uint64_t index = 0;  ///< Within its row.
    std::vector<double> values = {};
    std::vector<uint8_t> bytes = {};  ///< In the file's byte order.
    /// As in quant::Coding.
    std::vector<int> codes = {};
    std::vector<float> scales = {};
    std::vector<float> offsets = {};
};

/// The block that holds a weight.
Block blockAt(const gguf::File& file, const gguf::Tensor& tensor, const Position& weight);

}  // namespace qs::analysis
