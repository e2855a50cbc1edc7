#pragma once

#include <algorithm>

#include "base/arithmetic.h"
#include "base/team.h"
#include "cpu/kernel_set.h"

namespace qs::cpu {

/// Hands out aligned pieces of a buffer. With no buffer it only adds up their sizes, so the code that uses
/// scratch memory is also the code that budgets it.
class Carver {
public:
    explicit Carver(uint8_t* buffer = nullptr) : buffer_(buffer) {}

    template <class T>
    T* take(size_t count) {
        T* piece = buffer_ ? reinterpret_cast<T*>(buffer_ + used_) : nullptr;
        used_ += roundUp(count * sizeof(T), 64);
        return piece;
    }
    size_t used() const { return used_; }

private:
    uint8_t* buffer_;
    size_t used_ = 0;
};

/// Further into an array that may be absent.
template <class T>
T* advanced(T* values, size_t count) {
    return values ? values + count : nullptr;
}

/// The scratch memory that an op needs.
struct ScratchSize {
    size_t shared = 0;
    size_t perThread = 0;

    void cover(const ScratchSize& other) {
        shared = std::max(shared, other.shared);
        perThread = std::max(perThread, other.perThread);
    }
};

class InputWatcher;

/// What an op runs with.
struct Workspace {
    const KernelSet& kernels;
    Team& team;
    uint8_t* shared;
    uint8_t* threadScratch;
    size_t threadStride;
    InputWatcher* watcher = nullptr;

    uint8_t* scratchOf(int thread) const { return threadScratch + thread * threadStride; }

    /// Runs body(row) for each row, sharing out only what is worth waking a thread for.
    template <class Body>
    void forRows(int rows, int floatsPerRow, const Body& body) const {
        const int perChunk = divideUp(16384, floatsPerRow);
        team.share(divideUp(rows, perChunk), [&](int chunk, int) {
            for (int row = chunk * perChunk; row < std::min(rows, (chunk + 1) * perChunk); ++row) body(row);
        });
    }
};

}  // namespace qs::cpu
