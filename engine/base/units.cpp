#include "base/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/error.h"
#include "base/strings.h"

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

std::optional<uint64_t> parseBytes(std::string_view text) {
    text = trimmed(text);
    long double amount = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
    if (failure != std::errc()) return std::nullopt;
    std::string unit = lowerCase(std::string(trimmed({end, text.end()})));
    if (unit.ends_with('b')) unit.pop_back();
    if (!unit.empty()) {
        const size_t power = std::string_view("kmgt").find(unit[0]);
        const bool binary = unit.substr(1) == "i";
        if (power == std::string_view::npos || (unit.size() > 1 && !binary)) return std::nullopt;
        amount *= std::pow(binary ? 1024.0L : 1000.0L, power + 1);
    } else if (amount != std::floor(amount)) {
        return std::nullopt;
    }
    if (!(amount >= 0 && amount < 0x1p63L)) return std::nullopt;
    return std::llround(amount);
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
