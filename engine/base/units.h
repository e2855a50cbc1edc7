#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace qs {

/// "512 B", "45.9 MiB", "4.58 GiB".
std::string formatBytes(uint64_t bytes);
/// Reads "1500", "240MB", "4 G" or "1.5GiB", in either case. K, M, G and T are powers of 1,000, and KiB and
/// so on of 1,024. Empty for anything else.
std::optional<uint64_t> parseBytes(std::string_view text);
/// "576", "135 M", "8.03 B".
std::string formatCount(uint64_t count);
/// "42 ms", "0.31 s", "2 min 5 s".
std::string formatSeconds(double seconds);

}  // namespace qs
