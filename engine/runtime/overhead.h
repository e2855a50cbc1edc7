#pragma once

#include "runtime/budget.h"

namespace qs::runtime {

/// Sets both pools' overhead: the memory that no plan allocates.
void addOverhead(const gguf::File& file, Budget& budget);

}  // namespace qs::runtime
