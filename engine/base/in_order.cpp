#include "base/in_order.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace qs {

int availableThreads() {
    return tbb::this_task_arena::max_concurrency();
}

void runInOrder(const OrderedSteps& steps, size_t slots, int threads) {
    using tbb::filter_mode;
    size_t started = 0;
    const auto start = [&](tbb::flow_control& control) {
        const size_t slot = started++ % slots;
        if (!steps.start(slot)) control.stop();
        return slot;
    };
    const auto work = [&](size_t slot) {
        steps.work(slot);
        return slot;
    };
    tbb::task_arena(threads).execute([&] {
        tbb::parallel_pipeline(
            slots, tbb::make_filter<void, size_t>(filter_mode::serial_in_order, start) &
                       tbb::make_filter<size_t, size_t>(filter_mode::parallel, work) &
                       tbb::make_filter<size_t, void>(filter_mode::serial_in_order, steps.finish));
    });
}

}  // namespace qs
