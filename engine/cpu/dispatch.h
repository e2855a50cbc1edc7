#pragma once

#include <vector>

#include "cpu/kernel_set.h"

namespace qs::cpu {

/// The kernel sets that this CPU can run, from the scalar reference to the fastest.
std::vector<const KernelSet*> usableKernelSets();

/// The fastest, or the one that QUANTSCOPE_ISA names.
const KernelSet& defaultKernelSet();

/// Null for a type that models do not store weights in.
const FormatKernels* findFormat(const KernelSet& kernels, quant::Type type);

}  // namespace qs::cpu
