#pragma once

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

}  // namespace qs::graph
