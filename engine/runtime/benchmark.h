#pragma once

#include "base/progress.h"
#include "cpu/machine_limits.h"
#include "runtime/context.h"
#include "runtime/profile.h"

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

/// Times seeded random tokens after a warm-up, with no sampling. A `profile` gets the timed passes' nodes.
Speed measureSpeed(Context& context, const Workload& workload, int repetitions, const Progress& progress,
                   Profile* profile = nullptr);

/// The tokens per second that the machine would reach if it only streamed bytes or only multiplied, whichever
/// takes longer.
double limitOf(const Context& context, const Workload& workload, const cpu::MachineLimits& limits);

}  // namespace qs::runtime
