#include "runtime/benchmark.h"

#include <cmath>
#include <random>

#include "base/stopwatch.h"
#include "graph/cost.h"

namespace qs::runtime {

Speed measureSpeed(Context& context, const Workload& workload, int repetitions, const Progress& progress,
                   Profile* profile) {
    std::mt19937 random(1);
    const auto feed = [&](int count, int position) {
        std::vector<int32_t> tokens(count);
        for (int32_t& token : tokens) token = static_cast<int32_t>(random() % context.model().vocabulary());
        context.feed(tokens, position, Context::Outputs::Last, {}, progress.stop);
    };
    const auto pass = [&](int generated) {
        feed(workload.prompt, workload.depth);
        for (int index = 0; index < generated; ++index) feed(1, workload.depth + workload.prompt + index);
    };
    progress.update(message("Warming up"), 0, 0);
    feed(workload.depth, 0);
    context.markTurn(workload.depth);
    pass(std::min(workload.generated, 1));

    Speed speed;
    for (int repetition = 0; repetition < repetitions; ++repetition) {
        progress.update(message("Timing"), repetition, repetitions);
        const int kept = context.rewind(workload.depth);
        feed(workload.depth - kept, kept);
        if (profile) context.profile(std::bind_front(&Profile::add, profile));
        const Stopwatch watch;
        pass(workload.generated);
        context.profile({});
        speed.samples.push_back((workload.prompt + workload.generated) / watch.seconds());
        speed.mean += speed.samples.back() / repetitions;
    }
    double squares = 0;
    for (const double sample : speed.samples) squares += (sample - speed.mean) * (sample - speed.mean);
    speed.deviation = std::sqrt(squares / std::max(repetitions - 1, 1));
    return speed;
}

double limitOf(const Context& context, const Workload& workload, const cpu::MachineLimits& limits) {
    const graph::Graph graph = context.model().graph();
    const int depth = workload.depth + (workload.prompt + workload.generated) / 2;
    const int together = std::clamp(workload.prompt, 1, context.limits().batch);
    double streaming = 0;
    double multiplying = 0;
    for (const graph::TokenCost& cost :
         {tokenCost(graph), attentionCost(graph, depth, context.limits().cache)}) {
        streaming += cost.decodeBytes / limits.bytesPerSecond / together;
        multiplying += (cost.prefillMultiplyAdds - cost.floatMultiplyAdds) / limits.multiplyAddsPerSecond +
                       cost.floatMultiplyAdds / limits.floatMultiplyAddsPerSecond;
    }
    return 1 / std::max(streaming, multiplying);
}

}  // namespace qs::runtime
