#pragma once

#include <cstddef>
#include <functional>

namespace qs {

/// A stream of items passes through these. Each is told which of the caller's slots holds its item.
struct OrderedSteps {
    std::function<bool(size_t slot)> start;  ///< One at a time; false when no item is left.
    std::function<void(size_t slot)> work;   ///< Many at once.
    std::function<void(size_t slot)>
        finish;  ///< One at a time and in order, while later items are worked on.
};

/// The most threads that the background pool has.
int availableThreads();

/// Runs on the background pool, with at most `slots` items under way. An exception reaches the caller.
void runInOrder(const OrderedSteps& steps, size_t slots, int threads);

}  // namespace qs
