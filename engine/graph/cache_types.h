#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace qs::graph {

enum class CacheType : uint8_t { F16, Q8_0, Q4_0 };

struct CacheTypes {
    CacheType keys = CacheType::F16;
    CacheType values = CacheType::F16;
    bool operator==(const CacheTypes&) const = default;
};

/// "f16", "q8_0" or "q4_0".
std::string_view cacheTypeName(CacheType type);

/// The type with this name, in any case.
std::optional<CacheType> findCacheType(std::string_view name);

/// Bits per value, scales included.
double cacheTypeBits(CacheType type);

/// Quantized values share an f16 scale in blocks of this many.
constexpr int cacheBlock = 32;
/// How many ways of rounding a block are tried.
constexpr int cacheTrials = 16;

/// A mask has a bit for each block of cached positions, this many to a float.
constexpr int maskBits = 16;

/// How every backend caches one head's vector; see docs/kv-cache.md.
struct CacheCoding {
    int bits;      ///< Of a value: 16 is f16, and fewer make a signed code.
    int size;      ///< Of the vector as given.
    int width;     ///< With the zeros that fill its last block.
    int rotation;  ///< Each run of this many values is turned by a Hadamard matrix; 1 for f16.
    /// Trial n scales a block so that its peak lands on the code -(firstPeak + n * peakStep).
    float firstPeak;
    float peakStep;
};

CacheCoding cacheCoding(CacheType type, int size);

/// For `count` vectors, scales included.
size_t codedBytes(const CacheCoding& coding, size_t count);

}  // namespace qs::graph
