#include "convert/pre_tokenizer.h"

#include <optional>

namespace qs::convert {
namespace {

/// The patterns that split the text, in order. The two built-in splitters stand under their names.
using Steps = std::vector<std::string>;

struct Signature {
    const char* name;
    Steps steps;
    /// Whether the name implies that a word found in the vocabulary skips merging. Empty if either will do.
    std::optional<bool> ignoresMerges;
};

std::vector<Signature> signatures() {
    const std::string contraction = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
    const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
    const std::string upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])";
    const std::string lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";
    const std::string spaces = R"(|\s*[\r\n]+|\s+(?!\S)|\s+)";
    const auto plain = [&](const char* digits) {
        return contraction + "|" + lead + R"(\p{L}+|)" + digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n]*)" + spaces;
    };
    const auto cased = [&](const std::string& ending, const char* digits) {
        return lead + upper + "*" + lower + "+" + ending + "|" + lead + upper + "+" + lower + "*" + ending +
               "|" + digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n/]*)" + spaces;
    };
    const std::string withMarks =
        contraction + "|" + lead + R"([\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*)" + spaces;
    return {
        {"gpt-2", {"ByteLevel"}, false},
        {"smollm", {"Digits", "ByteLevel"}, false},
        {"llama-bpe", {plain(R"(\p{N}{1,3})")}, true},
        {"smaug-bpe", {plain(R"(\p{N}{1,3})")}, false},
        {"qwen2", {plain(R"(\p{N})")}, false},
        {"qwen35", {withMarks}, false},
        {"tekken", {cased("", R"(\p{N})")}, true},
        {"gpt-4o", {cased(contraction + "?", R"(\p{N}{1,3})")}, std::nullopt},
    };
}

/// Empty unless every step is understood and the last one maps bytes to characters.
std::optional<Steps> readSteps(const Field& preTokenizer) {
    if (!preTokenizer.present()) return std::nullopt;
    const bool isSequence = preTokenizer["type"].string() == "Sequence";
    Steps steps;
    bool mapsBytes = false;
    for (const Field& step : isSequence ? preTokenizer["pretokenizers"].items() : std::vector{preTokenizer}) {
        if (mapsBytes) return std::nullopt;
        const std::string type = step["type"].string();
        if (type == "ByteLevel" && !step["add_prefix_space"].flag()) {
            mapsBytes = true;
            if (step["use_regex"].flag(true)) steps.push_back(type);
        } else if (type == "Digits" && step["individual_digits"].flag()) {
            steps.push_back(type);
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
    for (const Signature& signature : signatures()) {
        if (signature.steps != steps) continue;
        if (signature.ignoresMerges != !ignoreMerges.flag()) return signature.name;
        stepsKnown = true;
    }
    (stepsKnown ? ignoreMerges : tokenizer["pre_tokenizer"]).refuse();
}

}  // namespace qs::convert
