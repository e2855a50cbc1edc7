#pragma once

#include <string>

#include "base/json_field.h"

namespace qs::convert {

/// The name by which GGUF files know the way that this tokenizer.json splits text. Refuses an unknown one.
std::string identifyPreTokenizer(const Field& tokenizer);

}  // namespace qs::convert
