#pragma once

#include <filesystem>
#include <string_view>

#include "convert/blueprint.h"

namespace qs::convert {

struct Family {
    const char* architecture;
    std::vector<std::string_view> classes;  ///< In config.json's "architectures".
    /// What transformers assumes where config.json is silent. With 0, a head's size is width / heads, there
    /// are as many KV heads as heads, and any other size is required.
    Sizes defaults;
    /// Adds the family's own keys, and its layers.
    void (*describe)(Blueprint& blueprint);
    std::string_view otherLayerType = {};  ///< What layer_types may list besides "full_attention".
    float normOffset = 0;
    bool tiesByDefault = false;
};

extern const Family llama, qwen2, qwen3, qwen3moe, qwen35, gemma3;

/// Refuses, by name, architectures and settings that would not convert faithfully, and tensors that are
/// missing, misshapen or left over. `config` is the folder's config.json.
Blueprint makeBlueprint(const std::filesystem::path& folder, const Field& config);

}  // namespace qs::convert
