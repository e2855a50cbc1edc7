#pragma once

#include "cpu/kernel_set.h"

namespace qs::cpu {

struct MachineLimits {
    double bytesPerSecond = 0;         ///< Streaming from RAM: the ceiling for decode.
    double multiplyAddsPerSecond = 0;  ///< Byte dot products: the ceiling for prefill.
    double floatMultiplyAddsPerSecond = 0;
};

/// Bytes per second from a block of that size: the median of several short trials.
double measureStreaming(size_t bytes, int threads, const KernelSet& kernels);

/// Medians of several short trials. Takes about half a second and 512 MiB.
MachineLimits measureLimits(int threads, const KernelSet& kernels);

}  // namespace qs::cpu
