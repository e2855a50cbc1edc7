#include "vulkan/uploader.h"

#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/units.h"
#include "vulkan/matmul.h"

namespace qs::vulkan {

int Uploader::rowsPerChunk(const graph::Weight& weight) {
    return static_cast<int>(std::max<uint64_t>(chunkBytes / packedRowBytes(weight), 1));
}

uint8_t* Uploader::stage(const Slice& to) {
    if (to.size > chunkBytes) throw Error("A row of {} is too long for the GPU.", formatBytes(to.size));
    if (used_ + to.size > chunkBytes) {
        commands_.send(stop_);
        half_ = 1 - half_;
        used_ = 0;
    }
    const Slice room = staging_.part(half_ * chunkBytes + used_, to.size);
    used_ += roundUp(to.size, 64);
    commands_.copy(room, to);
    return room.buffer->data() + room.offset;
}

void Uploader::upload(std::span<const std::byte> bytes, const Slice& to) {
    for (uint64_t done = 0; done < bytes.size(); done += chunkBytes) {
        const uint64_t size = std::min<uint64_t>(chunkBytes, bytes.size() - done);
        std::memcpy(stage(to.part(done, size)), &bytes[done], size);
    }
}

void Uploader::uploadRows(const graph::Weight& weight, int firstRow, int rows, const Slice& to) {
    const size_t rowBytes = packedRowBytes(weight);
    const int rowsPerTask = static_cast<int>(divideUp<size_t>(128 << 10, rowBytes));
    uint8_t* packed = stage(to.part(0, rows * rowBytes));
    parallelFor(divideUp(rows, rowsPerTask), [&](size_t task) {
        const int row = static_cast<int>(task) * rowsPerTask;
        packRows(weight, firstRow + row, std::min(rowsPerTask, rows - row), packed + row * rowBytes);
    });
}

void download(Commands& commands, const Slice& staging, std::span<const Slice> parts, uint8_t* memory) {
    uint64_t used = 0;
    const auto collect = [&] {
        commands.finish();
        memory = std::copy_n(staging.buffer->data() + staging.offset, std::exchange(used, 0), memory);
    };
    for (Slice rest : parts) {
        while (rest.size > 0) {
            const uint64_t size = std::min(rest.size, staging.size - used);
            commands.copy(rest.part(0, size), staging.part(used, size));
            rest = rest.from(size);
            used += size;
            if (used == staging.size) collect();
        }
    }
    collect();
}

}  // namespace qs::vulkan
