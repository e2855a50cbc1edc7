#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"
#include "gguf/metadata.h"
#include "quant/types.h"

namespace qs::convert {

/// The types that convertFolder() writes.
std::vector<quant::Type> outputTypes();

struct Result {
    std::string architecture;
    size_t tensors = 0;
    uint64_t bytes = 0;
};

/// Writes the Hugging Face model in `folder` as a GGUF file whose matrices have `type`. Everything but the
/// weights' values is checked before writing begins, and a failure leaves no output.
Result convertFolder(const std::filesystem::path& folder, const std::filesystem::path& output,
                     quant::Type type = quant::Type::F16, const Progress& progress = {},
                     const gguf::Metadata& extraKeys = {});

}  // namespace qs::convert
