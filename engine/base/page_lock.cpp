#include "base/page_lock.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/units.h"

namespace qs {
namespace {

std::mutex mutex;
std::set<const PageLock*> held;

Error refusal(uint64_t bytes, int code) {
    rlimit limit = {};
    const bool limited = getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    if (!limited || (code != ENOMEM && code != EPERM)) {
        return Error("Cannot lock {} in RAM: {}. Go without locking.", formatBytes(bytes),
                     std::strerror(code));
    }
    return Error(
        "Cannot lock {} in RAM, as the system lets a program lock {} in all. Raise that limit (ulimit -l, or "
        "memlock in /etc/security/limits.conf), or go without locking.",
        formatBytes(bytes), formatBytes(limit.rlim_cur));
}

}  // namespace

PageLock::PageLock(std::vector<std::span<const uint8_t>> ranges) : ranges_(std::move(ranges)) {
    const std::lock_guard guard(mutex);
    if (!lock()) {
        const int code = errno;
        unlock();
        uint64_t bytes = 0;
        for (const auto range : ranges_) bytes += range.size();
        throw refusal(bytes, code);
    }
    held.insert(this);
}

PageLock::~PageLock() {
    const std::lock_guard guard(mutex);
    held.erase(this);
    unlock();
}

bool PageLock::lock() const {
    return std::all_of(ranges_.begin(), ranges_.end(), [](const auto range) {
        return mlock2(range.data(), range.size(), MLOCK_ONFAULT) == 0;
    });
}

void PageLock::unlock() const {
    for (const auto range : ranges_) munlock(range.data(), range.size());
    // The system keeps no count, so that freed the pages that other locks share.
    for (const PageLock* other : held) other->lock();
}

}  // namespace qs
