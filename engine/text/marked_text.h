#pragma once

#include <string>
#include <vector>

namespace qs::text {

/// Text that remembers which of its bytes came from the user, so that those never become control tokens.
struct MarkedText {
    struct Range {
        size_t begin = 0;
        size_t end = 0;
        bool operator==(const Range&) const = default;
    };

    std::string text;
    std::vector<Range> userRanges = {};  ///< Ascending, non-empty and apart from each other.
};

}  // namespace qs::text
