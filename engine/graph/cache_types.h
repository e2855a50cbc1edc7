#pragma once

#include <cstdint>

namespace qs::graph {

enum class CacheType : uint8_t { F16, Q8_0, Q4_0 };

struct CacheTypes {
    CacheType keys = CacheType::F16;
    CacheType values = CacheType::F16;
    bool operator==(const CacheTypes&) const = default;
};

}  // namespace qs::graph
