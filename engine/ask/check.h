#pragma once

#include <cstdint>
#include <optional>

#include "text/pattern.h"

namespace qs::ask {

/// Something that a reply must satisfy. Immutable and cheap to copy, so threads may share it.
class Check {
public:
    enum class Kind : uint8_t { Json, Contains, Matches };

    /// `argument` is the text to contain, or a PCRE2 pattern to find. Throws if the pattern is wrong.
    explicit Check(Kind kind, std::string argument = {});

    /// Empty if the reply passes, or else what is wrong with it.
    std::string faultOf(std::string_view reply) const;

private:
    Kind kind_;
    std::string argument_;
    std::optional<text::Pattern> pattern_;
};

}  // namespace qs::ask
