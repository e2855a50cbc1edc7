#pragma once

#include <map>

#include "gguf/file.h"
#include "graph/graph.h"

namespace qs::models {

/// The most rows or columns of a weight, but for the rows of an n-gram table.
constexpr int maxSide = 1 << 24;

/// Views of a model's tensors by name. Whoever holds a table keeps the files that it points into open.
using WeightTable = std::map<std::string, graph::Weight>;

/// Whether it is one of the vision and audio tensors that some files carry beside the text model. Tables
/// leave those out.
bool isBesideTheModel(const gguf::Tensor& tensor);

WeightTable weightsOf(const gguf::File& file);
/// Without data, so that a damaged file has a table too. A shape that no weight can have becomes 0 x 0.
WeightTable shapesOf(const gguf::File& file);

/// Some of a weight's rows.
graph::Weight rowsOf(graph::Weight weight, int first, int count);

}  // namespace qs::models
