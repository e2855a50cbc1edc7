#pragma once

#include <functional>

#include "support/tiny_model.h"

namespace qs::test {

/// A tiny model whose logits in float32 transformers are recorded in runtime/golden_logits.txt.
struct GoldenCase {
    std::string name;
    std::function<TinyModel()> make;
};

/// Every family in every weight type, then RoPE's variants, biases and awkward sizes.
std::vector<GoldenCase> goldenCases();

}  // namespace qs::test
