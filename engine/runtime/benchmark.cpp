#include "runtime/benchmark.h"

#include <cmath>
#include <random>

#include "base/stopwatch.h"

namespace qs::runtime {

Speed measureSpeed(Context& context, const Workload& workload, int repetitions, const Progress& progress) {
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
    pass(std::min(workload.generated, 1));

    Speed speed;
    for (int repetition = 0; repetition < repetitions; ++repetition) {
        progress.update(message("Timing"), repetition, repetitions);
        const Stopwatch watch;
        pass(workload.generated);
        speed.samples.push_back((workload.prompt + workload.generated) / watch.seconds());
        speed.mean += speed.samples.back() / repetitions;
    }
    double squares = 0;
    for (const double sample : speed.samples) squares += (sample - speed.mean) * (sample - speed.mean);
    speed.deviation = std::sqrt(squares / std::max(repetitions - 1, 1));
    return speed;
}

TokenCost tokenCost(const Model& model) {
    TokenCost cost;
    const graph::Graph graph = model.graph();
    for (const graph::Node& node : graph.nodes()) {
        if (!std::holds_alternative<graph::MatMul>(node.op)) continue;
        for (const graph::Weight& weight : node.weights) {
            cost.decodeBytes += weight.bytes();
            if (node.rows == graph::Rows::Tokens)
                cost.prefillMultiplyAdds += static_cast<uint64_t>(weight.rows) * weight.columns;
        }
    }
    return cost;
}

}  // namespace qs::runtime
