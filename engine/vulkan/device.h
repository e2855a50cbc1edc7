#pragma once

#include <memory>

#include "vulkan/devices.h"

namespace qs::vulkan {

/// An open GPU. Threads may share it.
class Device {
public:
    struct Driver;

    /// The one in use already, unless that was lost. Throws if the device is gone or unusable.
    static std::shared_ptr<Device> open(const DeviceInfo& info);
    explicit Device(const DeviceInfo& info);
    ~Device();

    /// As it was when opened.
    const DeviceInfo& info() const { return info_; }
    /// Of all buffers in its own memory.
    uint64_t allocatedBytes() const;
    /// Writes the pipelines made so far to the user's cache, which also happens on closing.
    void savePipelines() const;
    Driver& driver() const { return *driver_; }

private:
    DeviceInfo info_;
    std::unique_ptr<Driver> driver_;
};

}  // namespace qs::vulkan
