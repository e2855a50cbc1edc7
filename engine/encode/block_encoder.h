#pragma once

#include <span>

#include "encode/search.h"

namespace qs::encode {

/// Holds plain pointers, as a span's functions must not be compiled with newer instructions.
struct Job {
    const Search& search;
    const float* weights;
    size_t count;
    size_t columns;
    const float* importance;  ///< May be null.
    uint8_t* blocks;
};

/// For a type that has a Search.
Job jobOf(quant::Type type, std::span<const float> weights, size_t columns, std::span<const float> importance,
          uint8_t* blocks);

using BlockEncoder = void (*)(const Job& job);

extern const BlockEncoder portableEncoder;
extern const BlockEncoder avx2Encoder;
extern const BlockEncoder avx512Encoder;

}  // namespace qs::encode
