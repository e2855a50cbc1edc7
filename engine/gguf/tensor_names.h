#pragma once

#include "gguf/structure.h"

namespace qs::gguf {

/// "v.blk.3.attn_q.bias" is "v.blk", 3 and "attn_q.bias".
struct LayeredName {
    std::string_view stack;
    int layer = 0;
    std::string_view rest;
};

/// Empty for a name that numbers no layer.
std::optional<LayeredName> splitAtLayer(std::string_view name);

/// Fills in the role, the part and the experts. `rest` is what follows the layer's number, if there is one.
Place placeByName(const Tensor& tensor, std::string_view rest);

/// Whether a name is that of a vision or audio tower, or of its projector.
bool isMedia(std::string_view name);

/// Smaller for a role that comes earlier in a layer.
size_t rankOfRole(std::string_view role);

}  // namespace qs::gguf
