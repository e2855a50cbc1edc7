#pragma once

// Importance matrices in the form that came before GGUF; see docs/importance.md.

#include "gguf/shard.h"

namespace qs::gguf {

/// That form has no magic, so this goes by the name of its first entry.
bool isLegacyImatrix(std::string_view bytes);

/// Gives the shard the keys and tensors that the GGUF form would have, over the file's own bytes. A weight's
/// count is an I32, and is of calls in place of inputs. Throws if the file is damaged.
void readLegacyImatrix(Shard& shard);

}  // namespace qs::gguf
