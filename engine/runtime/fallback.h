#pragma once

#include "base/progress.h"
#include "runtime/model.h"
#include "runtime/setup.h"

namespace qs::runtime {

/// Decides what the options leave open, checks the GPU, and calls `load` with a setup that lacks only its
/// sizes. A GPU that gives wrong numbers gives way to slower kernels or the CPU. If `load` throws a
/// vulkan::DeviceFailure and the layers were left open, it is called again with fewer.
void loadWithFallback(const std::shared_ptr<const Model>& model, const ContextOptions& options,
                      models::LayerRange range, const Progress& progress,
                      const std::function<void(const Setup&)>& load);

}  // namespace qs::runtime
