#pragma once

#include "models/builder.h"

namespace qs::models {

struct Family {
    std::string_view architecture;
    Builder::Layer layer;
};

extern const Family llama;
extern const Family qwen2;
extern const Family qwen3;

/// By general.architecture; throws Unsupported for others.
const Family& findFamily(const std::string& architecture);

}  // namespace qs::models
