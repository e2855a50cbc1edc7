#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "base/arithmetic.h"
#include "base/pages.h"

namespace qs::test {

/// A copy of some bytes that ends at an unreadable page, as the last tensor of a mapped file may.
class GuardedBytes {
public:
    explicit GuardedBytes(std::span<const uint8_t> bytes)
        : page_(sysconf(_SC_PAGESIZE)), pages_(roundUp(bytes.size(), page_) + page_) {
        uint8_t* guard = pages_.data() + pages_.size() - page_;
        data_ = std::copy_backward(bytes.begin(), bytes.end(), guard);
        mprotect(guard, page_, PROT_NONE);
    }

    const uint8_t* data() const { return data_; }

private:
    size_t page_;
    Pages pages_;
    const uint8_t* data_;
};

}  // namespace qs::test
