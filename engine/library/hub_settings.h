#pragma once

#include <filesystem>
#include <string>

#include "library/http.h"

namespace qs::library {

/// The certificates that the environment names; empty for the system's.
std::string certificateFile();
std::string certificateFolder();

struct HubSettings {
    /// From the variables that Hugging Face's own tools read.
    static HubSettings fromEnvironment();

    std::string endpoint;  ///< With no slash at its end.
    std::string token;
    bool offline = false;
    std::filesystem::path cache;
    std::string certificateFile;
    std::string certificateFolder;
    Seconds probeTimeout{10};
    Seconds downloadTimeout{10};
    /// Doubles with each failure in a row.
    Seconds firstRetryDelay{0.5};
};

}  // namespace qs::library
