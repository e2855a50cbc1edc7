#pragma once

#include "base/page_lock.h"
#include "base/progress.h"
#include "gguf/file.h"
#include "runtime/context_options.h"

namespace qs::runtime {

/// Looks after which of a file's weights the process holds in RAM. The file must outlive it.
class MappedWeights {
public:
    /// `needed` is what the CPU reads, in the order of its addresses. Throws if a lock is refused.
    MappedWeights(const gguf::File& file, std::vector<std::span<const uint8_t>> needed, Residency residency);

    /// Lets go of the pages in these bytes, except those that are needed.
    void release(std::span<const uint8_t> bytes) const;
    /// Likewise for all tensor data.
    void releaseRest() const;
    /// Reads what is needed into RAM, unless that is left to its first use.
    void warm(const Progress& progress) const;

private:
    const gguf::File& file_;
    std::vector<std::span<const uint8_t>> needed_;
    Residency residency_;
    std::optional<PageLock> lock_;
};

}  // namespace qs::runtime
