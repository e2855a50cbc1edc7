#pragma once

#include "gguf/structure.h"

namespace qs::gguf {

/// The tensors of one type, or of one part.
struct Share {
    std::string name;  ///< "Q4_K", or partName().
    uint64_t tensors = 0;
    uint64_t weights = 0;
    uint64_t bytes = 0;
};

struct TypeShare : Share {
    double bitsPerWeight = 0;  ///< 0 for a type that we cannot decode.
};

struct PartShare : Share {
    Part part = Part::Other;
};

/// The headline facts of a file, from its header alone.
struct Summary {
    std::string name;          ///< general.name, or the file's name.
    std::string architecture;  ///< Empty if not stated.
    std::string recipe;        ///< "Q4_K_M" from general.file_type, or else the type that holds most bytes.
    uint64_t weights = 0;
    uint64_t tensorBytes = 0;
    /// A type that we cannot decode counts by the room that the offsets give it. Tensors whose size cannot be
    /// told at all are left out.
    double bitsPerWeight = 0;

    // These are 0 where the file does not tell.
    uint64_t layers = 0;       ///< As stated, or else as many as the names number.
    uint64_t context = 0;      ///< The tokens that it was trained to see at once.
    uint64_t experts = 0;      ///< Routed experts in a layer.
    uint64_t expertsUsed = 0;  ///< Those that a token passes through.
    /// The weights that work on one token: `expertsUsed` of the routed experts and all of everything else,
    /// embeddings and shared experts included. The same as `weights` in a model without experts.
    uint64_t activeWeights = 0;

    std::vector<TypeShare> byType;  ///< Most bytes first.
    std::vector<PartShare> byPart;  ///< Likewise.
};

Summary summarize(const File& file, const Structure& structure);
Summary summarize(const File& file);

/// "2048 x 512", in file order.
std::string shapeText(const Tensor& tensor);

}  // namespace qs::gguf
