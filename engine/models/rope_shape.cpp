#include "models/rope_shape.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace qs::models {
namespace {

/// YaRN slows the pairs that turn less than once within the original context, keeps the fast ones, and blends
/// those between.
void applyYarn(const Keys& keys, const Habits& habits, double base, double factor, double original,
               RopeShape& rope) {
    const auto pairs = static_cast<double>(rope.frequencies.size());
    const auto pairWithTurns = [&](double turns) {
        return pairs * std::log(original / (turns * 2 * std::numbers::pi)) / std::log(base);
    };
    double first = pairWithTurns(keys.number("rope.scaling.yarn_beta_fast", 32));
    double last = pairWithTurns(keys.number("rope.scaling.yarn_beta_slow", 1));
    if (keys.flag("rope.scaling.yarn_truncate", habits.roundsYarnRamp)) {
        first = std::floor(first);
        last = std::ceil(last);
    }
    first = std::max(0.0, first);
    last = std::min(2 * pairs - 1, last);
    for (size_t pair = 0; pair < rope.frequencies.size(); ++pair) {
        const double slowed = std::clamp((pair - first) / std::max(0.001, last - first), 0.0, 1.0);
        rope.frequencies[pair] *= 1 - slowed + slowed / factor;
    }
    keys.requireReadOrOff("rope.scaling.yarn_ext_factor", 1);
    const double boost = 0.1 * std::log(std::max(factor, 1.0));
    rope.magnitude *=
        keys.number("rope.scaling.yarn_attn_factor",
                    (1 + boost) / (1 + boost * keys.number("rope.scaling.yarn_log_multiplier", 0)));
}

}  // namespace

RopeShape readRope(const Keys& keys, const Habits& habits, const LayerShape& layer, int originalContext) {
    const auto keyFor = [&](const char* usual, const char* inWindows) {
        return layer.window > 0 && keys.has(inWindows) ? inWindows : usual;
    };
    const bool plain = layer.window > 0 && habits.plainRopeInWindows;
    const char* countKey = keyFor("rope.dimension_count", "rope.dimension_count_swa");
    const char* baseKey = plain ? "rope.freq_base_swa" : keyFor("rope.freq_base", "rope.freq_base_swa");
    const int turned = keys.count(countKey, layer.attention.keySize, layer.attention.keySize);
    const double base = keys.number(baseKey, 10000);
    if (turned % 2 != 0) keys.refuse(countKey);
    if (base <= 1) keys.refuse(baseKey);
    // Sections turn by a picture's time, row and column, which for text are all the position. A fourth does
    // not.
    const char* sections = "rope.dimension_sections";
    if (keys.isList(sections) && keys.countOrNone(sections, maxWidth, 3) > 0) keys.refuse(sections);

    RopeShape rope = {{}, static_cast<float>(keys.number("rope.scaling.attn_factor", 1)), !plain};
    for (int pair = 0; pair < turned / 2; ++pair)
        rope.frequencies.push_back(std::pow(base, -2.0 * pair / turned));
    if (plain) return rope;

    const std::string scaling = keys.text("rope.scaling.type", "linear");
    double factor = keys.number("rope.scaling.factor", keys.number("rope.scale_linear", 1));
    if (factor == 0) factor = 1;
    if (scaling == "linear") {
        for (double& frequency : rope.frequencies) frequency /= factor;
    } else if (scaling == "yarn") {
        applyYarn(keys, habits, base, factor, originalContext, rope);
    } else if (scaling != "none" && !(scaling == "longrope" && habits.hasLongRope)) {
        keys.refuse("rope.scaling.type");
    }
    return rope;
}

}  // namespace qs::models
