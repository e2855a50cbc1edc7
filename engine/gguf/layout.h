#pragma once

#include <span>

#include "gguf/metadata.h"

namespace qs::gguf {

constexpr std::string_view magic = "GGUF";
constexpr uint32_t newestVersion = 3;
constexpr size_t maxRank = 8;

/// Far above any real tensor or offset, and low enough that sizes made from it cannot overflow.
constexpr uint64_t maxExtent = uint64_t{1} << 56;

/// general.alignment or its default; throws if it is unusable.
uint64_t alignmentOf(const Metadata& metadata);

/// Empty for a shape beyond maxExtent.
std::optional<uint64_t> countElements(std::span<const uint64_t> shape);

inline uint64_t rowLength(std::span<const uint64_t> shape) {
    return shape.empty() ? 1 : shape[0];
}

}  // namespace qs::gguf
