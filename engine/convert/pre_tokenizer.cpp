#include "convert/pre_tokenizer.h"

#include <array>
#include <optional>

#include "convert/tokenizer_files.h"
#include "text/tokens/pre_tokenizers.h"

namespace qs::convert {
namespace {

using text::tokens::findPreTokenizer;

/// The patterns that split the text, in order.
using Steps = std::vector<std::string>;

/// The names that other programs know best, for those of our pre-tokenizers that a tokenizer.json can spell
/// out.
constexpr std::array names = {"gpt-2",     "smollm", "llama-bpe",
                              "smaug-bpe", "qwen2",  "qwen35",
                              "tekken",    "gpt-4o", "granite-embed-multi-97m"};

/// Empty unless every step is understood and the last one maps bytes to characters.
std::optional<Steps> readSteps(const Field& preTokenizer) {
    Steps steps;
    bool mapsBytes = false;
    for (const Field& step : partsOf(preTokenizer, "pretokenizers")) {
        if (mapsBytes) return std::nullopt;
        const std::string type = step["type"].string();
        if (type == "ByteLevel" && !step["add_prefix_space"].flag()) {
            mapsBytes = true;
            if (step["use_regex"].flag(true)) steps.push_back(findPreTokenizer("gpt-2").patterns.front());
        } else if (type == "Digits" && step["individual_digits"].flag()) {
            steps.emplace_back(R"(\p{N})");
        } else if (type == "Split" && step["pattern"]["Regex"].present() &&
                   step["behavior"].string() == (step["invert"].flag() ? "Removed" : "Isolated")) {
            // The known patterns match all text, so keeping only their matches is the same as isolating them.
            steps.push_back(step["pattern"]["Regex"].string());
        } else {
            return std::nullopt;
        }
    }
    return mapsBytes ? std::optional(steps) : std::nullopt;
}

}  // namespace

std::string identifyPreTokenizer(const Field& tokenizer) {
    const std::optional<Steps> steps = readSteps(tokenizer["pre_tokenizer"]);
    const Field ignoreMerges = tokenizer["model"]["ignore_merges"];
    bool stepsKnown = false;
    for (const char* name : names) {
        const auto& known = findPreTokenizer(name);
        if (known.patterns != steps) continue;
        if (known.prefersWholeWords == ignoreMerges.flag()) return name;
        stepsKnown = true;
    }
    (stepsKnown ? ignoreMerges : tokenizer["pre_tokenizer"]).refuse();
}

}  // namespace qs::convert
