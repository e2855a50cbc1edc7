#pragma once

#include <cstdint>
#include <string>

namespace qs {

/// "512 B", "45.9 MiB", "4.58 GiB".
std::string formatBytes(uint64_t bytes);
/// "576", "135 M", "8.03 B".
std::string formatCount(uint64_t count);
/// "42 ms", "0.31 s", "2 min 5 s".
std::string formatSeconds(double seconds);

}  // namespace qs
