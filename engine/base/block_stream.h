#pragma once

#include <functional>
#include <future>
#include <optional>
#include <span>

#include "base/pages.h"
#include "base/unnamed_file.h"

namespace qs {

/// Moves a file's bytes through two buffers, so that the caller works on one while the disk takes the other.
/// Whole blocks bypass the page cache: that takes a fraction of the processor time, leaves a last sync little
/// to do, and does not push the model that is being read out of RAM.
class BlockStream {
public:
    static constexpr size_t blockBytes = 4 << 20;

    explicit BlockStream(const UnnamedFile& file) : file_(file) {}

    void write(std::span<const uint8_t> bytes);
    uint64_t position() const { return start_ + filled_; }
    void seek(uint64_t position);
    /// Hands all to the system, frees the buffers, and returns the size of the file.
    uint64_t flush();
    /// Flushes, then reads from the start.
    void read(const std::function<void(std::span<const uint8_t> piece)>& onPiece);

private:
    enum class Direction : uint8_t { Read, Write };

    uint8_t* buffer(size_t index);
    void transfer(Direction direction, std::span<uint8_t> block, uint64_t offset);
    void startTransfer(Direction direction, std::span<uint8_t> block, uint64_t offset);
    void awaitTransfer();
    /// Empties the disk's own cache meanwhile, or the last sync would wait for all of it.
    void startSync();
    void writeRest();

    const UnnamedFile& file_;
    std::optional<Pages> buffers_;
    size_t current_ = 0;  ///< The buffer being filled,
    size_t filled_ = 0;
    uint64_t start_ = 0;  ///< and where it goes in the file.
    uint64_t size_ = 0;
    bool mayBypassCache_ = true;
    std::future<void> sync_;
    /// Last, so that destruction waits for it before the buffers go.
    std::future<void> transfer_;
};

}  // namespace qs
