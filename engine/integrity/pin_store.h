#pragma once

#include <set>

#include "integrity/checksums.h"

namespace qs::integrity {

using Paths = std::set<std::filesystem::path>;

struct Pin {
    Paths targets;  ///< Where the shards really are.
    Paths names;    ///< Those, and the links that led to them.
    Checksums pinned;
    Checksums lastSeen;  ///< What the shards were when they were last hashed.
};

/// Throws if the store is unreadable, damaged or from a newer version.
std::vector<Pin> readPins();

/// Reads, changes and replaces the store under a lock, so that no other program's change is lost.
void changePins(const std::function<void(std::vector<Pin>&)>& change);

}  // namespace qs::integrity
