#pragma once

#include "gguf/file.h"

namespace qs::gguf {

/// The headline facts of a file, from its header alone.
struct Summary {
    std::string name;          ///< general.name, or the file's name.
    std::string architecture;  ///< Empty if not stated.
    std::string recipe;        ///< "Q4_K_M" from general.file_type, or else the type that holds most bytes.
    uint64_t weights = 0;
    uint64_t tensorBytes = 0;
    double bitsPerWeight = 0;
};

Summary summarize(const File& file);

/// "2048 x 512", in file order.
std::string shapeText(const Tensor& tensor);

}  // namespace qs::gguf
