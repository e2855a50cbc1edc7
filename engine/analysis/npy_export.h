#pragma once

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::analysis {

/// Streams a tensor into a .npy file in NumPy's dimension order: float32, or its own type for integers and
/// F64. Refuses to write over any of the file's shards.
void exportNpy(const gguf::File& file, const gguf::Tensor& tensor, const std::filesystem::path& output,
               const Progress& progress = {});

/// Streams tensors, by their index in the file, into one .npz archive, each as exportNpy() would. Refuses
/// before writing anything if one is unreadable.
void exportNpz(const gguf::File& file, std::span<const int> tensors, const std::filesystem::path& output,
               const Progress& progress = {});

/// The keys of those arrays in NumPy. Each is its tensor's name, unless that is a repeat, or would be unsafe
/// as a path or misread as a key.
std::vector<std::string> npzKeys(const gguf::File& file, std::span<const int> tensors);

}  // namespace qs::analysis
