#pragma once

#include "gguf/file.h"

namespace qs::gguf {

/// A tensor type that we can name at best, and not decode.
struct ForeignType {
    std::string name;
    std::string explanation;  ///< Where it comes from and what to do, in whole sentences.
};

/// Where two projects share an id, the tensor's size tells them apart.
ForeignType identifyForeignType(const Tensor& tensor);

}  // namespace qs::gguf
