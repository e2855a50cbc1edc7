#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"

namespace qs::library {

constexpr const char* starterRepository = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// The F16, Q8_0 and Q4_0 starter files, in that order, if all exist already. Contacts nothing.
std::vector<std::filesystem::path> existingStarter();

/// The same files, downloaded and converted first if need be.
std::vector<std::filesystem::path> makeStarter(const Progress& progress = {});

}  // namespace qs::library
