#pragma once

#include "base/progress.h"
#include "runtime/context_options.h"
#include "runtime/model.h"
#include "vulkan/devices.h"

namespace qs::runtime {

/// How far the GPU's results are from the CPU's, for batches of one size.
struct Comparison {
    std::string what;
    int tokens = 0;
    double error = 0;  ///< Infinite if the GPU gave no number where the CPU gave one.
    double tolerance = 0;

    bool passed() const { return error <= tolerance; }
};

std::optional<Comparison> firstFailure(const std::vector<Comparison>& comparisons);

/// Runs each distinct op of the model on the device, by the kernel path that it names, and on the CPU. An
/// error is the largest difference over the largest result, or for a quantized cache as in checkLogits().
/// Remembers whether all passed.
std::vector<Comparison> checkOps(const Model& model, const vulkan::DeviceInfo& device,
                                 graph::CacheTypes cache, const Progress& progress);

/// The first failure of checkOps(), which is not run again once it has passed.
std::optional<Comparison> findMismatch(const Model& model, const vulkan::DeviceInfo& device,
                                       graph::CacheTypes cache, const Progress& progress);

/// With the sizes and the f16 cache that checkLogits() loads.
ContextOptions forLogitCheck(ContextOptions options);

/// The whole model's logits, batched and token by token, with the GPU layers that the options name and with
/// none. An error is the root mean square of the differences over that of the logits.
std::vector<Comparison> checkLogits(const Model& model, ContextOptions options,
                                    const vulkan::DeviceInfo& device, const Progress& progress);

}  // namespace qs::runtime
