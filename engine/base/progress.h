#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "base/error.h"

namespace qs {

/// How long work tells its caller where it is, and learns that it should stop.
struct Progress {
    /// Called on the working thread. `total` is 0 when unknown.
    std::function<void(const std::string& stage, uint64_t done, uint64_t total)> onUpdate = {};
    std::stop_token stop = {};

    void throwIfCancelled() const {
        if (stop.stop_requested()) throw Cancelled();
    }

    /// Reports a step; throws Cancelled if a stop was requested.
    void update(const std::string& stage, uint64_t done, uint64_t total) const {
        throwIfCancelled();
        if (onUpdate) onUpdate(stage, done, total);
    }
};

}  // namespace qs
