#pragma once

#include "ask/answer.h"

namespace qs::ask {

/// Where the texts first differ, moved back to the last place at which both models began a token. Empty while
/// one is only the unfinished start of the other.
std::optional<Parting> findParting(const Trace& reference, const Trace& variant);

}  // namespace qs::ask
