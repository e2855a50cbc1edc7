#pragma once

// What editing, splitting and merging share: they all copy a file's tensors under a new header.

#include "gguf/file.h"
#include "gguf/writer.h"

namespace qs::package {

/// Throws if the tensors cannot be copied. Returns notes on what else a copy changes.
std::vector<std::string> checkRewritable(const gguf::File& source);

gguf::Writer writerOf(gguf::Metadata metadata, const gguf::File& source,
                      std::span<const gguf::Tensor> tensors);

/// Writes all of the source's tensors into one file.
void rewrite(const gguf::File& source, gguf::Metadata metadata, const std::filesystem::path& output,
             const Progress& progress);

}  // namespace qs::package
