#pragma once

// Encodes a tensor as the writer would, to see what becomes of it.

#include <map>

#include "quantize/transcoder.h"

namespace qs::quantize {

/// By type, the importance-weighted squared error as a share of the weights' own squares.
using TypeErrors = std::map<quant::Type, double>;

class TensorTrial {
public:
    /// `importance` may be null.
    TensorTrial(const gguf::File& file, const gguf::Tensor& tensor, const InputSums* importance, int threads)
        : file_(file), tensor_(tensor), importance_(importance), threads_(threads) {}

    /// On the same rows for all, spread over the tensor.
    TypeErrors sampleErrors(const std::vector<quant::Type>& types) const;
    std::vector<uint8_t> encode(quant::Type type, const Progress& progress) const;

private:
    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    const InputSums* importance_;
    int threads_;
};

}  // namespace qs::quantize
