#pragma once

// Results in the user's cache, found again by all that they depend on.

#include "compare/scoring.h"

namespace qs::compare {

/// What is kept of one variant in one comparison. It holds numbers, and no word or token of the text.
class Kept {
public:
    /// `textHash` covers the text and how it is cut.
    Kept(const Variant& reference, const Variant& variant, const std::string& textHash,
         const runtime::ContextOptions& options);

    Scores scores() const;
    void keep(const Scores& scores) const;
    std::optional<RunSpeed> speed() const;
    void keep(const RunSpeed& speed) const;

private:
    std::string scoresIdentity_;
    std::string speedIdentity_;
};

}  // namespace qs::compare
