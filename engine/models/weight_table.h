#pragma once

#include <map>

#include "gguf/file.h"
#include "graph/ops.h"

namespace qs::models {

/// Views of a model's tensors by name. Whoever holds a table keeps the files that it points into open.
using WeightTable = std::map<std::string, graph::Weight>;

/// Leaves out the vision and audio tensors that some files carry beside the text model.
WeightTable weightsOf(const gguf::File& file);

}  // namespace qs::models
