#include "graph/cache_types.h"

#include <array>

#include "base/strings.h"

namespace qs::graph {
namespace {

struct Description {
    CacheType type;
    std::string_view name;
    double bits;
};

/// In the order of the enumeration.
constexpr std::array<Description, 3> descriptions = {
    {{CacheType::F16, "f16", 16}, {CacheType::Q8_0, "q8_0", 8.5}, {CacheType::Q4_0, "q4_0", 4.5}}};

}  // namespace

std::string_view cacheTypeName(CacheType type) {
    return descriptions.at(static_cast<size_t>(type)).name;
}

std::optional<CacheType> findCacheType(std::string_view name) {
    const std::string wanted = lowerCase(std::string(name));
    for (const Description& each : descriptions) {
        if (each.name == wanted) return each.type;
    }
    return std::nullopt;
}

double cacheTypeBits(CacheType type) {
    return descriptions.at(static_cast<size_t>(type)).bits;
}

}  // namespace qs::graph
