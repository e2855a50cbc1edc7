#pragma once

#include <vector>

#include "library/hub_settings.h"

namespace qs::library {

/// The folder in the Hugging Face cache that holds `paths`, all from the newest commit of the repository's
/// main branch. Downloads what is missing. If the Hub cannot say what is newest, a whole earlier download
/// will do.
std::filesystem::path fetchSnapshot(const HubSettings& settings, const std::string& repository,
                                    const std::vector<std::string>& paths, const Progress& progress = {});

}  // namespace qs::library
