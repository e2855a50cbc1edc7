#pragma once

#include <string>
#include <utility>
#include <vector>

namespace qs::runtime {

/// Passes streamed text on up to the first stop string, holding back whatever might be the start of one.
class StopStrings {
public:
    explicit StopStrings(std::vector<std::string> stops);

    /// The text that is now known to come before any stop string.
    std::string push(std::string_view text);
    /// What was held back for a stop string that never came.
    std::string flush() { return std::exchange(held_, {}); }
    bool found() const { return found_; }

private:
    std::vector<std::string> stops_;
    std::string held_;
    bool found_ = false;
};

}  // namespace qs::runtime
