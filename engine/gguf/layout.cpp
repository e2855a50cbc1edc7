#include "gguf/layout.h"

#include <algorithm>

#include "base/error.h"

namespace qs::gguf {

uint64_t alignmentOf(const Metadata& metadata) {
    const int64_t alignment = metadata.integer("general.alignment").value_or(32);
    if (alignment < 1 || alignment > UINT32_MAX) {
        throw Error("The key general.alignment holds {}, which is not a possible alignment.", alignment);
    }
    return alignment;
}

std::optional<uint64_t> countElements(std::span<const uint64_t> shape) {
    uint64_t extent = 1;
    for (const uint64_t dimension : shape) {
        if (dimension > maxExtent / extent) return std::nullopt;
        extent *= std::max<uint64_t>(dimension, 1);
    }
    return std::find(shape.begin(), shape.end(), 0) == shape.end() ? extent : 0;
}

}  // namespace qs::gguf
