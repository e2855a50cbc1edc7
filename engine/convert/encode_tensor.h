#pragma once

#include "convert/family.h"
#include "convert/safetensors.h"
#include "gguf/writer.h"

namespace qs::convert {

/// Passes `source` to `sink` as `type`, a few megabytes at a time. Refuses values that `type` cannot hold.
void encodeTensor(const TensorRule& rule, const SourceTensor& source, quant::Type type,
                  const gguf::Writer::Sink& sink);

}  // namespace qs::convert
