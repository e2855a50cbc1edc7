#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace qs {

/// Threads for work made of many short parallel steps, in a high-priority oneTBB arena of their own.
/// A step waits for its chunks to be done, never for threads to arrive, so any number of them may turn up.
class Team {
public:
    explicit Team(int threads);
    ~Team();

    int size() const { return size_; }

    /// Runs `leader` on this thread while the others stand by for its calls to share().
    void run(const std::function<void()>& leader);

    /// Runs body(chunk, thread) for every chunk and returns when all are done. `body` must not throw.
    template <class Body>
    void share(int chunks, const Body& body) {
        if (chunks == 1) return body(0, 0);
        publish(chunks, &body, [](const void* erased, int chunk, int thread) {
            (*static_cast<const Body*>(erased))(chunk, thread);
        });
    }

private:
    using Call = void (*)(const void* body, int chunk, int thread);
    struct Arena;

    void publish(int chunks, const void* body, Call call);
    bool runChunk(int thread);

    int size_;
    std::unique_ptr<Arena> arena_;

    // A thread reads the step only while it holds one of its chunks, during which the step cannot change.
    alignas(64) std::atomic<int> unclaimed_ = 0;
    int chunks_ = 0;
    const void* body_ = nullptr;
    Call call_ = nullptr;
    std::atomic<bool> running_ = false;
    alignas(64) std::atomic<int> done_ = 0;
};

}  // namespace qs
