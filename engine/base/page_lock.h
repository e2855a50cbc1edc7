#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace qs {

/// Keeps pages in RAM while it lives, each from the time it is first read. Locks may overlap.
class PageLock {
public:
    /// Throws an Error that names the system's limit if that refuses.
    explicit PageLock(std::vector<std::span<const uint8_t>> ranges);
    ~PageLock();
    PageLock(const PageLock&) = delete;
    PageLock& operator=(const PageLock&) = delete;

private:
    bool lock() const;
    void unlock() const;

    std::vector<std::span<const uint8_t>> ranges_;
};

}  // namespace qs
