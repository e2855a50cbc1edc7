#pragma once

#include "graph/plan.h"
#include "vulkan/devices.h"

namespace qs::vulkan {

class Device;
class Residence;

/// Runs a large batch of a graph that lives in RAM on the GPU, sending each weight across once. Lookups,
/// experts and all that has a cache stay with the host's executor.
class Streamer {
public:
    /// What it will allocate, from the host's plan.
    static graph::Footprint footprint(const graph::Graph& graph, const graph::Plan& plan,
                                      const Features& features);

    Streamer(const DeviceInfo& device, graph::Graph graph, const graph::Plan& plan,
             graph::HostExecutor& host);
    ~Streamer();

    /// As the host's own run().
    std::span<float> run(const graph::Batch& batch, const std::stop_token& stop);
    graph::Footprint allocated() const;

    /// Times the first layer both ways, and gives the smallest batch that gains from streaming; none if no
    /// batch does. It overwrites the start of that layer's cache.
    std::optional<int> measureBreakEven(const std::stop_token& stop);

private:
    void runNodes(const graph::Batch& batch, graph::Value end, const std::stop_token& stop);

    std::shared_ptr<Device> device_;
    Features features_;
    graph::Graph graph_;
    graph::Limits limits_;
    graph::HostExecutor& host_;
    std::unique_ptr<Residence> residence_;
};

/// Of a line through two timings of streaming, against the host's rate at the larger batch.
struct StreamTimings {
    int few = 0;
    int many = 0;
    double streamedFew = 0;
    double streamedMany = 0;
    double hostMany = 0;

    std::optional<int> breakEven() const;
};

/// Smaller batches are never streamed.
constexpr int fewestStreamed = 32;

}  // namespace qs::vulkan
