#include "cli/engine_flags.h"

#include <charconv>
#include <cmath>
#include <limits>

namespace qs::cli {
namespace {

std::optional<int> parseLayers(const std::string& text) {
    if (text == "auto") return std::nullopt;
    if (text == "all") return std::numeric_limits<int>::max();
    int count = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 0) {
        throw UsageError("-ngl takes a number of layers, all or auto, not '{}'.", text);
    }
    return count;
}

runtime::AdapterChoice parseScaledAdapter(const std::string& text) {
    const size_t colon = text.rfind(':');
    float scale = NAN;
    const char* end = text.data() + text.size();
    if (colon == std::string::npos || std::from_chars(text.data() + colon + 1, end, scale).ptr != end ||
        !std::isfinite(scale))
        throw UsageError("--lora-scaled takes FILE:SCALE, such as style.gguf:0.5, not '{}'.", text);
    return {text.substr(0, colon), scale};
}

runtime::Drafting parseDrafting(const std::string& drafts, const std::string& model) {
    if (drafts != "ngram" && drafts != "mtp" && drafts != "off")
        throw UsageError("--draft takes ngram, mtp or off, not '{}'.", drafts);
    if (drafts != "ngram" && !model.empty())
        throw UsageError("--model-draft does not go with --draft {}.", drafts);
    return {drafts != "off", drafts == "mtp", model};
}

}  // namespace

graph::CacheTypes parseCache(std::string_view text, std::string_view flag) {
    const size_t comma = text.find(',');
    const auto keys = graph::findCacheType(text.substr(0, comma));
    const auto values = comma == std::string_view::npos ? keys : graph::findCacheType(text.substr(comma + 1));
    if (!keys || !values) {
        throw UsageError("{} takes f16, q8_0 or q4_0, or two of them as K,V, not '{}'.", flag, text);
    }
    return {*keys, *values};
}

std::vector<Argument> EngineFlags::with(const std::vector<Argument>& others) {
    std::vector<Argument> arguments = {
        {"FILE", &path, "A GGUF model", true},
        {"-t,--threads", &context.threads, "Threads (default: the usable physical cores)"},
        {"-c,--ctx-size", &context.length, "Context length in tokens (default: the model's, up to 8192)"},
        {"-b,--batch-size", &context.batch, "Tokens in one pass (default: 512)"},
        {"--gpu-layers", &gpuLayers,
         "Also -ngl. Layers on the GPU, the output layer included: a number, all or auto (default)"},
        {"--n-cpu-moe", &context.cpuExperts,
         "Keep the experts of the first N layers on the CPU (default: as -ngl auto needs)"},
        {"--cpu-moe", &allExpertsOnCpu, "Keep all experts on the CPU"},
        {"--device", &context.device, "GPU to use, by its number in `devices` (default: the best real one)"},
        {"--kv", &cacheType, "Cache type: f16 (default), q8_0 or q4_0; K,V sets keys and values apart"},
        {"--lora", &adapters, "Apply a LoRA adapter in GGUF form; may be repeated"},
        {"--lora-scaled", &scaledAdapters, "As --lora, given as FILE:SCALE"},
        {"--warm", &warm, "Read the weights that the CPU uses into RAM before starting"},
        {"--mlock", &lock, "As --warm, and keep them there"},
    };
    arguments.insert(arguments.end(), others.begin(), others.end());
    return arguments;
}

std::vector<Argument> EngineFlags::withDrafting(std::vector<Argument> others) {
    others.insert(
        others.begin(),
        {{"--draft", &drafts,
          "Guess tokens ahead from: ngram (default), mtp (also the file's prediction layer) or off"},
         {"--model-draft", &draftModel, "Also guess with this small model of the same vocabulary"}});
    return with(others);
}

runtime::ContextOptions EngineFlags::checked() const {
    if (context.threads < 0 || context.length < 0 || context.batch < 1) {
        throw UsageError("-t and -c cannot be negative, and -b must be at least 1.");
    }
    if (context.device.value_or(0) < 0) throw UsageError("--device cannot be negative.");
    if (context.cpuExperts.value_or(0) < 0) throw UsageError("--n-cpu-moe cannot be negative.");
    runtime::ContextOptions options = context;
    if (allExpertsOnCpu) options.cpuExperts = std::numeric_limits<int>::max();
    for (const std::string& adapter : adapters) options.adapters.push_back({adapter});
    for (const std::string& adapter : scaledAdapters) options.adapters.push_back(parseScaledAdapter(adapter));
    options.gpuLayers = parseLayers(gpuLayers);
    options.cache = parseCache(cacheType, "--kv");
    options.drafting = parseDrafting(drafts, draftModel);
    if (warm) options.residency = runtime::Residency::Warm;
    if (lock) options.residency = runtime::Residency::Locked;
    return options;
}

}  // namespace qs::cli
