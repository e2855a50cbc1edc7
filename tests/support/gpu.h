#pragma once

#include "graph/plan.h"
#include "vulkan/devices.h"

namespace qs::test {

/// The device that QUANTSCOPE_TEST_DEVICE numbers, or else the software one, so that tests are the same
/// anywhere.
vulkan::DeviceInfo testDevice();
/// That device once for each kernel path that it has.
std::vector<vulkan::DeviceInfo> testDevicePaths();

std::unique_ptr<graph::Executor> loadGraph(const graph::Backend& backend, const graph::Graph& graph,
                                           const graph::Limits& limits);
/// `count` tokens of sequence 0 from `position` on, all of them outputs.
std::vector<graph::BatchToken> tokenRun(int count, int position = 0);

}  // namespace qs::test
