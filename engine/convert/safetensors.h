#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "base/mapped_file.h"
#include "quant/types.h"

namespace qs::convert {

struct SourceTensor {
    std::string name;
    std::vector<uint64_t> shape;  ///< In PyTorch's order: the last dimension is the contiguous row.
    const quant::TypeInfo* type = nullptr;
    std::span<const uint8_t> data;
    std::shared_ptr<const MappedFile> file;
};

using SourceTensors = std::map<std::string, SourceTensor>;

/// Maps model.safetensors, or the shards that model.safetensors.index.json names, and checks their tables.
SourceTensors readSafetensors(const std::filesystem::path& folder);

}  // namespace qs::convert
