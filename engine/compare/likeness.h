#pragma once

// In which ways two files match.

#include "gguf/file.h"

namespace qs::compare {

/// Whether each token id stands for the same token in both.
bool haveSameTokens(const gguf::File& a, const gguf::File& b);

/// Why two tensors cannot be compared weight by weight; empty if they can. Either may be null.
std::string whyIncomparable(const gguf::Tensor* reference, const gguf::Tensor* variant);

/// The name of a tensor of the text model that is not in both with one shape. `ignored` may differ.
std::optional<std::string> firstUnmatchedTensor(const gguf::File& a, const gguf::File& b,
                                                std::string_view ignored = {});

/// Whether both hold the tensor with the same type and bytes.
bool isStoredAlike(const gguf::File& a, const gguf::File& b, std::string_view name);

}  // namespace qs::compare
