#pragma once

// What stands before a quantized file's data.

#include "gguf/writer.h"
#include "quantize/plan.h"

namespace qs::quantize {

/// The source's keys, without those about how it was stored or quantized, and with the recipe's.
gguf::Metadata metadataFor(const gguf::Metadata& source, const Recipe& recipe, const PlanOptions& options);

/// A writer without producers, for its header and its size.
gguf::Writer layoutOf(const Plan& plan);

}  // namespace qs::quantize
