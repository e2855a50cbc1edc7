#include "base/units.h"

#include <array>
#include <cmath>
#include <span>

#include "base/error.h"

namespace qs {
namespace {

std::string threeDigits(uint64_t amount, double step, std::span<const char* const> units) {
    auto value = static_cast<double>(amount);
    size_t unit = 0;
    for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
    const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f}{}", value, decimals, units[unit]);
}

}  // namespace

std::string formatBytes(uint64_t bytes) {
    return threeDigits(bytes, 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

std::string formatCount(uint64_t count) {
    return threeDigits(count, 1000, std::array{"", " K", " M", " B", " T"});
}

std::string formatSeconds(double seconds) {
    if (seconds < 0.1) return message("{:.0f} ms", seconds * 1000);
    if (seconds < 60) return message("{:.{}f} s", seconds, seconds < 10 ? 2 : 1);
    const long whole = std::lround(seconds);
    return message("{} min {} s", whole / 60, whole % 60);
}

}  // namespace qs
