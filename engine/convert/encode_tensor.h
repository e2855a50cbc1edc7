#pragma once

#include "convert/tensor_rule.h"
#include "gguf/writer.h"

namespace qs::convert {

/// Passes the tensor to `sink` as `type`, a few megabytes at a time. Refuses values that `type` cannot hold.
void encodeTensor(const TensorRule& rule, quant::Type type, const gguf::Writer::Sink& sink);

}  // namespace qs::convert
