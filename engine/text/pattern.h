#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace qs::text {

/// A regular expression of the user's, in PCRE2's syntax. Cheap to copy.
class Pattern {
public:
    /// Throws if it is malformed.
    explicit Pattern(std::string source);

    /// Throws if the search takes too long.
    bool isFoundIn(std::string_view text) const;

private:
    std::string source_;
    std::shared_ptr<void> code_;
};

}  // namespace qs::text
