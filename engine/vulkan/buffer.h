#pragma once

#include "vulkan/device.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

/// One allocation. Its device must outlive it.
class Buffer {
public:
    enum class Place : uint8_t { Device, Host };
    struct Handles;

    /// Throws a DeviceFailure if the memory is not there.
    Buffer(const Device& device, uint64_t bytes, Place place);
    ~Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    Slice whole() const { return {this, 0, bytes_}; }
    /// As the driver asked, which may be more than was wanted.
    uint64_t allocatedBytes() const { return allocatedBytes_; }
    /// Null unless it is on the host.
    uint8_t* data() const { return data_; }
    Address address() const { return address_; }
    const Handles& handles() const { return *handles_; }

private:
    void allocate(Place place);

    const Device& device_;
    uint64_t bytes_;
    uint64_t allocatedBytes_ = 0;
    uint8_t* data_ = nullptr;
    Address address_ = 0;
    std::unique_ptr<Handles> handles_;
};

}  // namespace qs::vulkan
