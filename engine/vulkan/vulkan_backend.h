#pragma once

#include "graph/backend.h"
#include "vulkan/devices.h"

namespace qs::vulkan {

/// Runs graphs with their weights, still quantized, in a GPU's memory. Planning needs no open device, and
/// goes by the features given, as the kernels do. Loading and running may throw a DeviceFailure.
class VulkanBackend : public graph::Backend {
public:
    explicit VulkanBackend(DeviceInfo device) : device_(std::move(device)) {}

    bool canMultiply(const quant::TypeInfo& type) const override;
    size_t cacheBytes(const graph::Node& node, const graph::Limits& limits) const override;
    graph::Footprint overhead(const graph::Graph& graph, const graph::Limits& limits) const override;
    std::unique_ptr<graph::Executor> load(graph::Graph graph, const graph::Plan& plan,
                                          const graph::Loading& loading) const override;

private:
    DeviceInfo device_;
};

}  // namespace qs::vulkan
