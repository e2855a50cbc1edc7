#include "base/team.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>
#include <thread>

namespace qs {
namespace {

/// Spins briefly, then gives the core away, in case the thread that we wait for needs it.
void backOff(int& attempts) {
    if (attempts >= 1000) return std::this_thread::yield();
    ++attempts;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

}  // namespace

struct Team::Arena : tbb::task_arena {
    explicit Arena(int threads) : task_arena(threads, 1, priority::high) {
        // Left alone, oneTBB sends no more threads than there are CPUs, whatever was asked for.
        if (threads > tbb::info::default_concurrency()) {
            allowance.emplace(tbb::global_control::max_allowed_parallelism, threads);
        }
    }

    std::optional<tbb::global_control> allowance;
};

Team::Team(int threads) : size_(threads), arena_(std::make_unique<Arena>(threads)) {}

Team::~Team() = default;

void Team::run(const std::function<void()>& leader) {
    if (size_ == 1) return leader();
    arena_->execute([&] {
        tbb::task_group helpers;
        running_ = true;
        for (int thread = 1; thread < size_; ++thread) {
            helpers.run([this, thread] {
                for (int attempts = 0; running_.load(std::memory_order_relaxed);) {
                    if (runChunk(thread)) {
                        attempts = 0;
                    } else {
                        backOff(attempts);
                    }
                }
            });
        }
        std::exception_ptr failure;
        try {
            leader();
        } catch (...) {
            failure = std::current_exception();
        }
        running_ = false;
        helpers.wait();
        if (failure) std::rethrow_exception(failure);
    });
}

void Team::publish(int chunks, const void* body, Call call) {
    chunks_ = chunks;
    body_ = body;
    call_ = call;
    done_.store(0, std::memory_order_relaxed);
    unclaimed_.store(chunks, std::memory_order_release);
    while (runChunk(0)) {
    }
    for (int attempts = 0; done_.load(std::memory_order_acquire) < chunks;) backOff(attempts);
}

bool Team::runChunk(int thread) {
    if (unclaimed_.load(std::memory_order_relaxed) <= 0) return false;
    const int ticket = unclaimed_.fetch_sub(1, std::memory_order_acquire);
    if (ticket <= 0) return false;
    call_(body_, chunks_ - ticket, thread);
    done_.fetch_add(1, std::memory_order_release);
    return true;
}

}  // namespace qs
