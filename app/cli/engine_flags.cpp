#include "cli/engine_flags.h"

namespace qs::cli {

std::vector<Argument> EngineFlags::with(const std::vector<Argument>& others) {
    std::vector<Argument> arguments = {
        {"FILE", &path, "A GGUF model", true},
        {"-t,--threads", &context.threads, "Threads (default: the usable physical cores)"},
        {"-c,--ctx-size", &context.length, "Context length in tokens (default: the model's, up to 8192)"},
        {"-b,--batch-size", &context.batch, "Tokens in one pass (default: 512)"},
        {"--gpu-layers", &gpuLayers, "Also -ngl. Layers on the GPU: 0 or auto"},
        {"--kv", &cacheType, "Cache type: f16"},
        {"--device", &device, "GPU to use"},
    };
    arguments.insert(arguments.end(), others.begin(), others.end());
    return arguments;
}

runtime::ContextOptions EngineFlags::checked() const {
    if (context.threads < 0 || context.length < 0 || context.batch < 1) {
        throw UsageError("-t and -c cannot be negative, and -b must be at least 1.");
    }
    if (device || (gpuLayers != "auto" && gpuLayers != "0")) {
        throw Error(
            "This version runs models on the CPU only. Leave out --device, and use -ngl 0 or -ngl auto.");
    }
    if (cacheType != "f16" && cacheType != "f16,f16") {
        throw Error("This version has no '{}' cache. Use --kv f16.", cacheType);
    }
    return context;
}

}  // namespace qs::cli
