#pragma once

#include "base/progress.h"
#include "runtime/context.h"

namespace qs::runtime {

/// With `depth` tokens cached, reads `prompt` tokens in batches and then `generated` ones singly.
struct Workload {
    int prompt = 0;
    int generated = 0;
    int depth = 0;
};

struct Speed {
    std::vector<double> samples;  ///< Tokens per second, for each repetition.
    double mean = 0;
    double deviation = 0;
};

/// Times seeded random tokens after a warm-up, with no sampling.
Speed measureSpeed(Context& context, const Workload& workload, int repetitions, const Progress& progress);

}  // namespace qs::runtime
