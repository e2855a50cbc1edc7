#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace qs::ui {

/// What the loaded model held at one moment.
struct MemorySample {
    struct Reading {
        uint64_t measured = 0;
        uint64_t planned = 0;
    };

    std::chrono::steady_clock::time_point time;
    Reading ram;
    std::optional<Reading> vram;
    uint64_t shelved = 0;  ///< The part of the RAM that holds other chats' caches.
    int cachedTokens = 0;
    int contextLength = 1;
};

}  // namespace qs::ui
