#include "graph/cache_types.h"

#include <array>

#include "base/arithmetic.h"
#include "base/strings.h"

namespace qs::graph {
namespace {

struct Description {
    CacheType type;
    std::string_view name;
    int codeBits;
    float firstPeak = 0;
    float peakStep = 0;
};

/// In the order of the enumeration.
constexpr std::array<Description, 3> descriptions = {{{CacheType::F16, "f16", 16},
                                                      {CacheType::Q8_0, "q8_0", 8, 120.8F, 0.5F},
                                                      {CacheType::Q4_0, "q4_0", 4, 6.8F, 0.14F}}};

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
    return 8.0 * static_cast<double>(codedBytes(cacheCoding(type, cacheBlock), 1)) / cacheBlock;
}

CacheCoding cacheCoding(CacheType type, int size) {
    const Description& description = descriptions.at(static_cast<size_t>(type));
    const int width = type == CacheType::F16 ? size : roundUp(size, cacheBlock);
    // The largest power of two that divides the width.
    const int rotation = type == CacheType::F16 ? 1 : width & -width;
    return {description.codeBits, size, width, rotation, description.firstPeak, description.peakStep};
}

size_t codedBytes(const CacheCoding& coding, size_t count) {
    const size_t values = count * coding.width;
    return values * coding.bits / 8 + (coding.bits < 16 ? values / cacheBlock * sizeof(uint16_t) : 0);
}

}  // namespace qs::graph
