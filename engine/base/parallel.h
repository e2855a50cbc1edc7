#pragma once

#include <cstddef>
#include <functional>

namespace qs {

/// Runs body(0) to body(count - 1) on the background pool. An exception from one reaches the caller.
void parallelFor(size_t count, const std::function<void(size_t index)>& body);

}  // namespace qs
