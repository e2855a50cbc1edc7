#pragma once

#include "base/progress.h"

namespace qs {

/// Is told the size of each piece of work as it is done, and throws Cancelled if a stop was requested.
using OnStep = std::function<void(uint64_t amount)>;

/// Reports the running sum of the steps. `progress` must outlive it, and a copy counts on its own.
inline OnStep stepsOf(const Progress& progress, std::string stage, uint64_t total) {
    return [&progress, stage = std::move(stage), total, done = uint64_t{0}](uint64_t amount) mutable {
        progress.update(stage, done += amount, total);
    };
}

}  // namespace qs
