#include "runtime/stop_strings.h"

#include <algorithm>

namespace qs::runtime {

StopStrings::StopStrings(std::vector<std::string> stops) : stops_(std::move(stops)) {
    std::erase(stops_, "");
}

std::string StopStrings::push(std::string_view text) {
    if (found_) return {};
    held_ += text;
    size_t safe = std::string::npos;
    for (const std::string& stop : stops_) safe = std::min(safe, held_.find(stop));
    found_ = safe != std::string::npos;
    if (!found_) {
        const auto beginsHere = [&](const std::string& stop) {
            return stop.starts_with(std::string_view(held_).substr(safe));
        };
        for (safe = 0; safe < held_.size() && std::none_of(stops_.begin(), stops_.end(), beginsHere);) ++safe;
    }
    std::string ready = held_.substr(0, safe);
    held_.erase(0, found_ ? std::string::npos : safe);
    return ready;
}

}  // namespace qs::runtime
