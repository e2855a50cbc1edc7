#pragma once

#include "cpu/kernel_set.h"

namespace qs::cpu {

struct MachineLimits {
    double bytesPerSecond = 0;         ///< Streaming from RAM: the ceiling for decode.
    double multiplyAddsPerSecond = 0;  ///< Byte dot products: the ceiling for prefill.
};

/// Medians of several short trials. Takes about half a second and 512 MiB.
MachineLimits measureLimits(int threads, const KernelSet& kernels);

}  // namespace qs::cpu
