#include "base/block_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace qs {
namespace {

/// What disks accept as the offset, the size and the address of a direct transfer.
constexpr size_t directAlignment = 4096;
constexpr size_t blocksPerSync = 8;

}  // namespace

uint8_t* BlockStream::buffer(size_t index) {
    // A disk takes a few large pages much faster than a thousand small ones.
    if (!buffers_) buffers_.emplace(2 * blockBytes).preferHugePages();
    return buffers_->data() + index % 2 * blockBytes;
}

void BlockStream::transfer(Direction direction, std::span<uint8_t> block, uint64_t offset) {
    const int descriptor = file_.descriptor();
    while (!block.empty()) {
        const bool aligned =
            (offset | block.size() | reinterpret_cast<uintptr_t>(block.data())) % directAlignment == 0;
        const bool direct = mayBypassCache_ && aligned && offset + block.size() >= blockBytes;
        const auto at = static_cast<off_t>(offset);
        const ssize_t moved = fcntl(descriptor, F_SETFL, direct ? O_DIRECT : 0) != 0 ? -1
                              : direction == Direction::Read
                                  ? pread(descriptor, block.data(), block.size(), at)
                                  : pwrite(descriptor, block.data(), block.size(), at);
        if (moved > 0) {
            block = block.subspan(moved);
            offset += moved;
        } else if (moved < 0 && errno == EINVAL && direct) {
            mayBypassCache_ = false;  // Not every file system allows it.
        } else if (moved == 0 || errno != EINTR) {
            if (moved == 0) errno = EIO;
            throw cannotWrite(file_.path());
        }
    }
}

void BlockStream::startTransfer(Direction direction, std::span<uint8_t> block, uint64_t offset) {
    awaitTransfer();
    transfer_ = std::async(std::launch::async, &BlockStream::transfer, this, direction, block, offset);
}

void BlockStream::awaitTransfer() {
    if (transfer_.valid()) transfer_.get();
}

void BlockStream::startSync() {
    if (sync_.valid()) {
        if (sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
        sync_.get();
    }
    sync_ = std::async(std::launch::async, [this] {
        if (fdatasync(file_.descriptor()) != 0) throw cannotWrite(file_.path());
    });
}

void BlockStream::write(std::span<const uint8_t> bytes) {
    while (!bytes.empty()) {
        const size_t taken = std::min(bytes.size(), blockBytes - filled_);
        std::memcpy(buffer(current_) + filled_, bytes.data(), taken);
        bytes = bytes.subspan(taken);
        filled_ += taken;
        size_ = std::max(size_, position());
        if (filled_ < blockBytes) return;
        startTransfer(Direction::Write, {buffer(current_++), blockBytes}, start_);
        if (current_ % blocksPerSync == 0) startSync();
        start_ += std::exchange(filled_, 0);
    }
}

void BlockStream::writeRest() {
    awaitTransfer();
    if (filled_ > 0) transfer(Direction::Write, {buffer(current_), filled_}, start_);
    start_ += std::exchange(filled_, 0);
}

void BlockStream::seek(uint64_t position) {
    writeRest();
    start_ = position;
}

uint64_t BlockStream::flush() {
    writeRest();
    if (sync_.valid()) sync_.get();
    buffers_.reset();
    return size_;
}

void BlockStream::read(const std::function<void(std::span<const uint8_t>)>& onPiece) {
    flush();
    std::span<uint8_t> arriving;
    for (uint64_t offset = 0; offset < size_ || !arriving.empty(); offset += arriving.size()) {
        awaitTransfer();
        const size_t size = std::min<uint64_t>(blockBytes, size_ - offset);
        const std::span<uint8_t> arrived = std::exchange(arriving, {buffer(current_++), size});
        if (size > 0) startTransfer(Direction::Read, arriving, offset);
        if (!arrived.empty()) onPiece(arrived);
    }
    buffers_.reset();
}

}  // namespace qs
