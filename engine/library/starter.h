#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"

namespace qs::library {

constexpr const char* starterRepository = "HuggingFaceTB/SmolLM2-135M-Instruct";

constexpr int starterFiles = 4;

/// The F16, Q8_0, Q4_0 and Q4_K_M starter files, in that order; empty if they call for a download. The last
/// is made from the first, and is left out until it is. Contacts nothing.
std::vector<std::filesystem::path> existingStarter();

/// All of them, downloaded, converted and quantized first if need be.
std::vector<std::filesystem::path> makeStarter(const Progress& progress = {});

}  // namespace qs::library
