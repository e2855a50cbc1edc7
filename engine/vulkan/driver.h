#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "vulkan/api.h"
#include "vulkan/buffer.h"

namespace qs::vulkan {

struct Buffer::Handles {
    vk::UniqueDeviceMemory memory;
    vk::UniqueBuffer buffer;
};

/// The Vulkan objects behind a Device.
struct Device::Driver {
    explicit Driver(const DeviceInfo& owner);

    /// Made on first use.
    vk::Pipeline pipeline(const Kernel& kernel);
    void savePipelines();
    void submit(vk::CommandBuffer commands, vk::Fence done);

    /// Runs calls to the driver, and turns their errors into a DeviceFailure.
    template <class Calls>
    auto guarded(const Calls& calls) {
        try {
            return calls();
        } catch (const vk::SystemError& error) {
            fail(error);
        }
    }

    const DeviceInfo& info;
    Instance instance;
    vk::PhysicalDevice physical;
    uint32_t queueFamily = 0;
    vk::UniqueDevice device;
    vk::UniquePipelineLayout layout;
    std::atomic<uint64_t> allocatedBytes = 0;
    std::atomic<bool> lost = false;

private:
    void start();
    [[noreturn]] void fail(const vk::SystemError& error);

    bool controlsSubgroups_ = false;
    std::mutex queueMutex_;
    vk::Queue queue_;
    std::mutex pipelineMutex_;
    vk::UniquePipelineCache cache_;
    std::map<Kernel, vk::UniquePipeline> pipelines_;
    size_t savedPipelines_ = 0;
};

}  // namespace qs::vulkan
