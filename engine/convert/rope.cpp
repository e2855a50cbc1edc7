#include "convert/rope.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace qs::convert {
namespace {

using gguf::Value;

/// For settings that GGUF readers take as fixed.
void requireDefault(const Field& field, double usual) {
    if (field.present() && field.number() != usual) field.refuse();
}

void refuseUnknownKeys(const Field& rope) {
    static const std::set<std::string> known = {
        "type",      "rope_type", "rope_theta",      "factor",           "original_max_position_embeddings",
        "beta_fast", "beta_slow", "low_freq_factor", "high_freq_factor", "partial_rotary_factor",
        "truncate",  "finetuned"};
    for (const auto& [key, field] : rope.members()) {
        if (field.present() && !known.contains(key)) field.refuse();
    }
}

/// What each frequency is divided by: 1 for those that turn often within the original context, the whole
/// factor for those that turn seldom, and a blend in between.
std::vector<float> llama3Factors(const Field& rope, double base, uint32_t headSize,
                                 uint32_t originalContext) {
    const double factor = rope["factor"].positive();
    const double fewTurns = rope["low_freq_factor"].positive();
    const double manyTurns = rope["high_freq_factor"].positive();
    if (manyTurns <= fewTurns) rope["high_freq_factor"].refuse();
    std::vector<float> factors;
    for (uint32_t pair = 0; pair < headSize / 2; ++pair) {
        const double turns =
            originalContext * std::pow(base, -2.0 * pair / headSize) / (2 * std::numbers::pi);
        const double kept = std::clamp((turns - fewTurns) / (manyTurns - fewTurns), 0.0, 1.0);
        factors.push_back(1 / (kept + (1 - kept) / factor));
    }
    return factors;
}

}  // namespace

Field ropeSettings(const Field& config) {
    return config["rope_scaling"].orElse(config["rope_parameters"]);
}

void addRope(Blueprint& blueprint, const Field& config, uint32_t headSize, uint32_t context) {
    const Field rope = ropeSettings(config);
    const Field typeField = rope["rope_type"].orElse(rope["type"]);
    const std::string type = typeField.present() ? typeField.string() : "default";
    if (type != "default" && type != "linear" && type != "yarn" && type != "llama3") typeField.refuse();
    refuseUnknownKeys(rope);
    requireDefault(rope["partial_rotary_factor"].orElse(config["partial_rotary_factor"]), 1);

    const double base = rope["rope_theta"]
                            .orElse(config["rope_theta"])
                            .orElse(config["rope_parameters"]["rope_theta"])
                            .positive(1e4);
    const Field original =
        config["original_max_position_embeddings"].orElse(rope["original_max_position_embeddings"]);
    const uint32_t originalContext = original.present() ? original.integer(1, INT32_MAX) : context;

    gguf::Metadata& keys = blueprint.hyperparameters;
    keys.set("rope.dimension_count", Value::scalar(headSize));
    keys.set("rope.freq_base", Value::scalar<float>(base));
    if (type == "linear" || type == "yarn") {
        keys.set("rope.scaling.type", Value::scalar(type));
        keys.set("rope.scaling.factor", Value::scalar<float>(rope["factor"].positive()));
    }
    if (type == "yarn") {
        requireDefault(rope["beta_fast"], 32);
        requireDefault(rope["beta_slow"], 1);
        if (!rope["truncate"].flag(true)) rope["truncate"].refuse();
        keys.set("rope.scaling.original_context_length", Value::scalar(originalContext));
    }
    if (type == "llama3") {
        blueprint.computed.push_back(
            {"rope_freqs.weight", llama3Factors(rope, base, headSize, originalContext)});
    }
}

}  // namespace qs::convert
