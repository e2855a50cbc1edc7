#include <algorithm>

#include "vulkan/driver.h"

namespace qs::vulkan {
namespace {

/// The best first. A card's buffers never spill into RAM, where they would be slow without a word.
std::vector<uint32_t> memoryTypes(const Device::Driver& driver, uint32_t allowed, Buffer::Place place) {
    using enum vk::MemoryPropertyFlagBits;
    const vk::PhysicalDeviceMemoryProperties memory = driver.physical.getMemoryProperties();
    const bool onHost = place == Buffer::Place::Host;
    const auto has = [&](uint32_t type, vk::MemoryPropertyFlags flags) {
        return (memory.memoryTypes[type].propertyFlags & flags) == flags;
    };
    std::vector<uint32_t> types;
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        const bool suits = onHost ? has(type, eHostVisible | eHostCoherent)
                                  : driver.info.usesHeap(memory.memoryTypes[type].heapIndex);
        if (suits && (allowed >> type & 1) && !has(type, eDeviceCoherentAMD)) types.push_back(type);
    }
    std::stable_partition(types.begin(), types.end(),
                          [&](uint32_t type) { return has(type, onHost ? eHostCached : eDeviceLocal); });
    return types;
}

}  // namespace

Buffer::Buffer(const Device& device, uint64_t bytes, Place place)
    : device_(device), bytes_(bytes), handles_(std::make_unique<Handles>()) {
    device.driver().guarded([&] { allocate(place); });
    if (!data_) device.driver().allocatedBytes += allocatedBytes_;
}

Buffer::~Buffer() {
    if (!data_) device_.driver().allocatedBytes -= allocatedBytes_;
}

void Buffer::allocate(Place place) {
    using enum vk::BufferUsageFlagBits;
    const vk::Device device = *device_.driver().device;
    handles_->buffer = device.createBufferUnique(
        {.size = bytes_, .usage = eStorageBuffer | eShaderDeviceAddress | eTransferSrc | eTransferDst});
    const vk::MemoryRequirements needs = device.getBufferMemoryRequirements(*handles_->buffer);
    const vk::MemoryAllocateFlagsInfo addressed{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    for (const uint32_t type : memoryTypes(device_.driver(), needs.memoryTypeBits, place)) {
        try {
            handles_->memory = device.allocateMemoryUnique(
                {.pNext = &addressed, .allocationSize = needs.size, .memoryTypeIndex = type});
            break;
        } catch (const vk::OutOfDeviceMemoryError&) {
            // An integrated GPU's next heap may have room.
        }
    }
    if (!handles_->memory) throw vk::OutOfDeviceMemoryError("vkAllocateMemory");
    device.bindBufferMemory(*handles_->buffer, *handles_->memory, 0);
    allocatedBytes_ = needs.size;
    address_ = device.getBufferAddress({.buffer = *handles_->buffer});
    if (place == Place::Host)
        data_ = static_cast<uint8_t*>(device.mapMemory(*handles_->memory, 0, VK_WHOLE_SIZE));
}

}  // namespace qs::vulkan
