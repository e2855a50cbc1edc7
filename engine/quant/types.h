#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace qs::quant {

/// Tensor types, by their ids in the file.
enum class Type : uint32_t {
    // clang-format off
    F32 = 0, F16 = 1, Q4_0 = 2, Q4_1 = 3, Q5_0 = 6, Q5_1 = 7, Q8_0 = 8, Q8_1 = 9,
    Q2_K = 10, Q3_K = 11, Q4_K = 12, Q5_K = 13, Q6_K = 14, Q8_K = 15,
    IQ2_XXS = 16, IQ2_XS = 17, IQ3_XXS = 18, IQ1_S = 19, IQ4_NL = 20, IQ3_S = 21, IQ2_S = 22, IQ4_XS = 23,
    I8 = 24, I16 = 25, I32 = 26, I64 = 27, F64 = 28, IQ1_M = 29, BF16 = 30, TQ1_0 = 34, TQ2_0 = 35,
    MXFP4 = 39, NVFP4 = 40, Q1_0 = 41, Q2_0 = 42, F8_E4M3 = 43,
    // clang-format on
};

/// Reads `count` weights, a multiple of the block size, from little-endian blocks at any alignment.
using Unpack = void (*)(const uint8_t* blocks, float* numbers, size_t count);

/// What a block type's weights are made of.
struct Coding {
    int lowestCode;
    int highestCode;
    uint32_t group;  ///< Weights that share a scale.
    /// The number stored for each weight. Lattice types store none, and give the point's signed coordinate.
    Unpack codes;
    Unpack scales;   ///< One for each group, with the block's own scale multiplied in.
    Unpack offsets;  ///< Likewise; null for types that add none.
};

struct TypeInfo {
    Type type;
    std::string_view name;
    uint32_t blockSize;  ///< Weights in a block.
    uint32_t blockBytes;
    Unpack decode;
    /// Turns one big-endian block into a little-endian one, in place.
    void (*swapBytes)(uint8_t* block);
    const Coding* coding;  ///< Null for plain numbers.

    uint64_t bytesFor(uint64_t weights) const { return weights / blockSize * blockBytes; }
    double bitsPerWeight() const { return 8.0 * blockBytes / blockSize; }
};

std::span<const TypeInfo> allTypes();
const TypeInfo& info(Type type);
/// Null for an id that is removed, belongs to a fork, or is unknown.
const TypeInfo* findType(uint32_t id);
/// By name, in any case; null if there is none.
const TypeInfo* findType(std::string_view name);

}  // namespace qs::quant
