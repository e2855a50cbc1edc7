#pragma once

#include "cli/command.h"
#include "runtime/context_options.h"

namespace qs::cli {

/// "q8_0" or "K,V". Throws a UsageError that names `flag`.
graph::CacheTypes parseCache(std::string_view text, std::string_view flag);

/// The model file and the flags of every command that runs one, in llama.cpp's spellings.
struct EngineFlags {
    std::string path;
    runtime::ContextOptions context;
    std::string gpuLayers = "auto";
    std::string cacheType = "f16";
    bool allExpertsOnCpu = false;
    std::vector<std::string> adapters;
    std::vector<std::string> scaledAdapters;
    bool warm = false;
    bool lock = false;
    std::string drafts = "ngram";
    std::string draftModel;

    /// These flags, followed by the command's own.
    std::vector<Argument> with(const std::vector<Argument>& others);
    /// The same with those for speculation, for commands that write replies or plan for that.
    std::vector<Argument> withDrafting(std::vector<Argument> others);
    /// Throws a UsageError for a value that means nothing.
    runtime::ContextOptions checked() const;
};

}  // namespace qs::cli
