#pragma once

#include "encode/search.h"

namespace qs::encode {

struct Job {
    const Search& search;
    const float* weights;
    size_t count;
    size_t columns;
    const float* importance;  ///< May be null.
    uint8_t* blocks;
};

/// Does a job of any type that has a Search.
using BlockEncoder = void (*)(const Job& job);

extern const BlockEncoder portableEncoder;
extern const BlockEncoder avx2Encoder;
extern const BlockEncoder avx512Encoder;

}  // namespace qs::encode
