#pragma once

#include "compare/headers.h"
#include "compare/quality.h"

namespace qs::compare {

/// Tokens per second that keep well ahead of a reader.
constexpr double comfortableSpeed = 15;
/// A mean divergence below this is hard to notice in replies.
constexpr double slightDivergence = 0.01;

struct Recommendation {
    size_t variant = 0;
    std::string sentence;            ///< Starts with the variant's label, and gives the reason.
    std::vector<std::string> notes;  ///< Which differences are within the error, and whether it is early.
};

/// Empty until a variant other than the reference has a quality.
std::optional<Recommendation> recommend(const std::vector<Facts>& facts, const Comparison& comparison,
                                        double wantedSpeed = comfortableSpeed);

}  // namespace qs::compare
