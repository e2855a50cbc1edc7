#pragma once

#include <array>

#include "graph/ops.h"
#include "vulkan/buffer.h"
#include "vulkan/commands.h"

namespace qs::vulkan {

/// Copies to the device through two halves of a buffer in RAM: one is filled while the other is on its way.
class Uploader {
public:
    Uploader(const Device& device, const Slice& staging);

    /// The most that one call of stage() takes.
    uint64_t chunkBytes() const { return staging_.size / 2; }
    /// Room for the bytes of `to`, to be filled before the next call.
    uint8_t* stage(const Slice& to);
    void upload(std::span<const std::byte> bytes, const Slice& to);
    /// Packs rows that fit one chunk, on all cores.
    void uploadRows(const graph::Weight& weight, int firstRow, int rows, const Slice& to);

    /// For work that follows what has been staged so far.
    Commands& commands() { return halves_[half_]; }
    /// Sends what there is, and goes on in the other half once that is free.
    void flush();
    /// Returns when all has arrived.
    void finish();

private:
    Slice staging_;
    std::array<Commands, 2> halves_;
    size_t half_ = 0;
    uint64_t used_ = 0;
};

}  // namespace qs::vulkan
