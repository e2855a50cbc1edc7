#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::convert {

/// The types that convertFolder() writes.
std::vector<quant::Type> outputTypes();

/// The GGUF file that a folder becomes.
struct Plan {
    gguf::Metadata metadata;
    std::vector<gguf::Tensor> tensors;  ///< As gguf::File will list them.
    uint64_t bytes = 0;                 ///< The file's exact size.
    /// The type of most of the checkpoint's weights. Converting to it loses nothing.
    quant::Type sourceType = quant::Type::F32;
    /// What is left out or changed, in sentences for the user.
    std::vector<std::string> notes;
};

/// What convertFolder() would write. It makes the same checks, but reads no weights and writes nothing.
Plan planFolder(const std::filesystem::path& folder, quant::Type type = quant::Type::F16,
                const Progress& progress = {});

/// Writes the Hugging Face model in `folder` as a GGUF file whose matrices have `type`. Everything but the
/// weights' values is checked before writing begins, and a failure leaves no output.
Plan convertFolder(const std::filesystem::path& folder, const std::filesystem::path& output,
                   quant::Type type = quant::Type::F16, const Progress& progress = {},
                   const gguf::Metadata& extraKeys = {});

}  // namespace qs::convert
