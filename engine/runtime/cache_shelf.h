#pragma once

#include <list>
#include <mutex>

#include "runtime/cached_text.h"
#include "runtime/context.h"

namespace qs::runtime {

/// Copies in RAM of the caches of conversations that are not in the context now. It starts with no room.
class CacheShelf {
public:
    static constexpr size_t mostConversations = 8;

    /// Any thread may call these two. The caches that were put here longest ago go first.
    void setLimit(uint64_t bytes);
    uint64_t bytes() const;

    /// Keeps the context's cache for `leaving` if there is room, and puts that of `coming` in its place if it
    /// was kept. `cached` describes the context's cache, before and after.
    void exchange(Context& context, CachedText& cached, uint64_t leaving, uint64_t coming);

private:
    struct Entry {
        uint64_t conversation;
        CachedText text;
        Context::Saved saved;
        uint64_t bytes;
    };

    uint64_t held() const;
    void shrinkTo(uint64_t bytes, size_t entries);

    mutable std::mutex mutex_;
    uint64_t limit_ = 0;
    std::list<Entry> entries_;
};

}  // namespace qs::runtime
