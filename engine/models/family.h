#pragma once

#include "models/builder.h"
#include "models/readers.h"

namespace qs::models {

struct Family {
    std::vector<std::string_view> architectures;
    Hyperparameters (*read)(const Keys& keys);
    Builder::Layer layer;
    Builder::Layer lastStep = nullptr;  ///< In place of the norm before the output layer.
};

extern const Family gemma2;
extern const Family gemma3;
extern const Family gemma4;
extern const Family gptOss;
extern const Family granite;
extern const Family inkling2;
extern const Family lfm2;
extern const Family llama;
extern const Family mistral3;
extern const Family museGlimmer;
extern const Family phi3;
extern const Family qwen2;
extern const Family qwen3;
extern const Family qwen35;
extern const Family qwen4exp;
extern const Family smollm3;

/// What a file's metadata says of the model. Throws Unsupported for an architecture or a value that we lack.
Blueprint readBlueprint(const gguf::Metadata& metadata, const std::string& architecture);

}  // namespace qs::models
