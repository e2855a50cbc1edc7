#include "convert/rope.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace qs::convert {
namespace {

/// For settings that GGUF readers take as fixed.
void requireDefault(const Field& field, double usual) {
    if (field.present() && field.number() != usual) field.refuse();
}

void refuseUnknownKeys(const Field& rope, const RopeStyle& style) {
    static const std::set<std::string> known = {
        "type",      "rope_type", "rope_theta",      "factor",           "original_max_position_embeddings",
        "beta_fast", "beta_slow", "low_freq_factor", "high_freq_factor", "partial_rotary_factor",
        "truncate",  "finetuned"};
    for (const auto& [key, field] : rope.members()) {
        if (style.hasSections && (key == "mrope_section" || key == "mrope_interleaved")) continue;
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

/// How many of the turning pairs follow an image's time, rows and columns. Text is all three at once.
std::vector<int32_t> readSections(const Field& listed) {
    if (!listed.present()) return {11, 11, 10, 0};
    std::vector<int32_t> sections;
    for (const Field& pairs : listed.items()) sections.push_back(pairs.integer(0, INT32_MAX));
    if (sections.size() != 3) listed.refuse();
    sections.push_back(0);
    return sections;
}

}  // namespace

void addRope(Blueprint& blueprint, const RopeStyle& style) {
    const Field& config = blueprint.config;
    const Field parameters = config["rope_parameters"]["full_attention"].orElse(config["rope_parameters"]);
    // As in transformers, the older form wins.
    const Field rope = config["rope_scaling"].orElse(parameters);
    const auto setting = [&](const char* key) {
        return rope[key].orElse(config[key]).orElse(parameters[key]);
    };

    const Field typeField = rope["rope_type"].orElse(rope["type"]);
    const std::string type = typeField.present() ? typeField.string() : "default";
    if (type != "default" && type != "linear" && type != "yarn" &&
        !(type == "llama3" && style.takesFactors)) {
        typeField.refuse();
    }
    refuseUnknownKeys(rope, style);

    const Field share = setting("partial_rotary_factor");
    if (style.share == 1) requireDefault(share, 1);
    const auto turned =
        static_cast<uint32_t>(blueprint.sizes.headSize * std::min(share.positive(style.share), 2.0));
    if (turned == 0 || turned % 2 != 0 || turned > blueprint.sizes.headSize) share.refuse();

    const double base = setting("rope_theta").positive(style.base);
    const uint32_t originalContext =
        readSize(config["original_max_position_embeddings"].orElse(rope["original_max_position_embeddings"]),
                 blueprint.sizes.context, INT32_MAX);

    blueprint.set("rope.dimension_count", turned);
    blueprint.set<float>("rope.freq_base", base);
    if (style.hasSections) {
        blueprint.set("rope.dimension_sections", gguf::Value::array(readSections(setting("mrope_section"))));
    }
    if (type == "linear" || type == "yarn") {
        blueprint.set("rope.scaling.type", type);
        blueprint.set<float>("rope.scaling.factor", rope["factor"].positive());
    }
    if (type == "yarn") {
        requireDefault(rope["beta_fast"], 32);
        requireDefault(rope["beta_slow"], 1);
        if (!rope["truncate"].flag(true)) rope["truncate"].refuse();
        blueprint.set("rope.scaling.original_context_length", originalContext);
    }
    if (type == "llama3") {
        blueprint.computed.push_back(
            {"rope_freqs.weight", llama3Factors(rope, base, turned, originalContext)});
    }
}

}  // namespace qs::convert
