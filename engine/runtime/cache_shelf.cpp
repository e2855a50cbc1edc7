#include "runtime/cache_shelf.h"

namespace qs::runtime {

void CacheShelf::setLimit(uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    limit_ = bytes;
    shrinkTo(limit_, mostConversations);
}

uint64_t CacheShelf::bytes() const {
    const std::lock_guard lock(mutex_);
    return held();
}

void CacheShelf::exchange(Context& context, CachedText& cached, uint64_t leaving, uint64_t coming) {
    const std::lock_guard lock(mutex_);
    std::list<Entry> found;
    const auto kept = std::find_if(entries_.begin(), entries_.end(),
                                   [&](const Entry& entry) { return entry.conversation == coming; });
    if (kept != entries_.end()) found.splice(found.end(), entries_, kept);

    const uint64_t size = context.savedBytes(cached.size());
    const uint64_t needed = size + (found.empty() ? 0 : found.front().bytes);
    if (size > 0 && needed <= limit_) {
        shrinkTo(limit_ - needed, mostConversations - 1);
        entries_.push_back({leaving, cached, context.save(cached.size()), size});
    }
    if (found.empty()) return;
    cached = {};
    context.restore(found.front().saved);
    cached = std::move(found.front().text);
}

uint64_t CacheShelf::held() const {
    uint64_t total = 0;
    for (const Entry& entry : entries_) total += entry.bytes;
    return total;
}

void CacheShelf::shrinkTo(uint64_t bytes, size_t entries) {
    while (held() > bytes || entries_.size() > entries) entries_.pop_front();
}

}  // namespace qs::runtime
