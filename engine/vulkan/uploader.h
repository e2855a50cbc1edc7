#pragma once

#include "graph/ops.h"
#include "vulkan/buffer.h"
#include "vulkan/commands.h"

namespace qs::vulkan {

/// What one copy takes at most.
constexpr uint64_t chunkBytes = 8 << 20;
constexpr uint64_t stagingBytes = 2 * chunkBytes;

/// Copies to the device through two halves of a buffer in RAM: one is filled while the other is on its way.
class Uploader {
public:
    /// The copies join `commands`, which it sends whenever a half is full. Finish them to be sure of the
    /// last.
    Uploader(Commands& commands, const Slice& staging, std::stop_token stop)
        : commands_(commands), staging_(staging), stop_(std::move(stop)) {}

    static int rowsPerChunk(const graph::Weight& weight);
    void upload(std::span<const std::byte> bytes, const Slice& to);
    /// Packs rows that fit one chunk, on all cores.
    void uploadRows(const graph::Weight& weight, int firstRow, int rows, const Slice& to);

private:
    /// Room for the bytes of `to`, to be filled before the next call.
    uint8_t* stage(const Slice& to);

    Commands& commands_;
    Slice staging_;
    std::stop_token stop_;
    size_t half_ = 0;
    uint64_t used_ = 0;
};

/// The other way: copies `parts` through `staging` to `memory`, one after another.
void download(Commands& commands, const Slice& staging, std::span<const Slice> parts, uint8_t* memory);

}  // namespace qs::vulkan
