#pragma once

#include "gguf/file.h"

namespace qs::gguf {

/// What a tensor is for, coarsely. Routers and shared experts work on every token, so they are feed-forward.
enum class Part : uint8_t {
    Embedding,
    Attention,
    FeedForward,
    Experts,
    Recurrent,
    Norms,
    Output,
    Media,
    Other
};

/// "Attention" and so on, translated.
std::string partName(Part part);

/// Where a tensor belongs in its model, as far as its name and shape tell.
struct Place {
    int stack = -1;        ///< An index into Structure::stacks, or -1 outside the layers.
    int layer = -1;        ///< As numbered in the name.
    uint64_t experts = 0;  ///< How many the tensor holds along its last dimension; 0 if it holds none.
    int expert = -1;       ///< Which expert it is, in a file that gives each its own tensors.
    /// The name without its stack, its layer and ".weight": "attn_q", "attn_q.bias", "token_embd". An
    /// expert's number becomes a star: "ffn_up.*".
    std::string role;
    Part part = Part::Other;
    int row = -1;     ///< An index into Stack::roles, or -1 outside the layers.
    int column = -1;  ///< An index into Stack::layers, likewise.
};

/// A run of numbered layers. A file with a vision tower, or a diffusion model, has several.
struct Stack {
    std::string name;              ///< What comes before the layer's number: "blk", "v.blk", "double_blocks".
    std::vector<int> layers = {};  ///< The numbers that occur, ascending. There may be gaps.
    std::vector<std::string> roles = {};  ///< Those of any layer, in the order that a token meets them.
};

struct Structure {
    std::vector<Stack> stacks;  ///< "blk" first, then in the order of the file.
    std::vector<Place> places;  ///< In the order of File::tensors().
};

/// From the header alone, for any architecture.
Structure structureOf(const File& file);

}  // namespace qs::gguf
