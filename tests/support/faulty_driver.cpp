#include "support/faulty_driver.h"

#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "vulkan/api.h"
#include "vulkan/shaders.h"

namespace qs::test {

struct FaultyDriver::State {
    struct Faults {
        uint64_t memoryLimit = UINT64_MAX;
        std::optional<int> failingSubmission;
        VkResult failure = VK_SUCCESS;
        bool lost = false;
        std::optional<std::string> spoiled;
        std::optional<int> actionAt;
        std::function<void()> action;
    };

    vulkan::Instance instance = vulkan::sharedInstance();
    decltype(VULKAN_HPP_DEFAULT_DISPATCHER) real = VULKAN_HPP_DEFAULT_DISPATCHER;

    std::mutex mutex;
    bool posesAsGpu = false;
    bool software = false;
    Faults faults;
    Counts counts;
    std::map<VkDeviceMemory, uint64_t> allocations;
    std::map<VkShaderModule, std::string> moduleNames;
    std::map<VkPipeline, std::string> pipelineNames;
    std::map<VkCommandBuffer, std::string> boundNames;
};

namespace {

FaultyDriver::State* state = nullptr;

void getProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
    state->real.vkGetPhysicalDeviceProperties(physical, properties);
    const std::lock_guard lock(state->mutex);
    if (state->posesAsGpu && properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    }
    if (state->faults.spoiled) properties->driverVersion += std::hash<std::string>()(*state->faults.spoiled);
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
    VkPhysicalDeviceProperties properties;
    state->real.vkGetPhysicalDeviceProperties(physical, &properties);
    const std::lock_guard lock(state->mutex);
    state->software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    state->faults.lost = false;
    return state->real.vkCreateDevice(physical, info, allocator, device);
}

VkResult allocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
    const std::lock_guard lock(state->mutex);
    if (state->counts.heldBytes + info->allocationSize > state->faults.memoryLimit) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const VkResult result = state->real.vkAllocateMemory(device, info, allocator, memory);
    if (result != VK_SUCCESS) return result;
    state->counts.heldBytes += state->allocations[*memory] = info->allocationSize;
    // Memory that is used again could still hold the results that a spoiled shader fails to write.
    if (void* data = nullptr;
        state->faults.spoiled && state->software &&
        state->real.vkMapMemory(device, *memory, 0, VK_WHOLE_SIZE, 0, &data) == VK_SUCCESS) {
        std::memset(data, 0, info->allocationSize);
        state->real.vkUnmapMemory(device, *memory);
    }
    return result;
}

void freeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
    const std::lock_guard lock(state->mutex);
    state->counts.heldBytes -= state->allocations[memory];
    state->allocations.erase(memory);
    state->real.vkFreeMemory(device, memory, allocator);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
    const std::lock_guard lock(state->mutex);
    FaultyDriver::State::Faults& faults = state->faults;
    if (faults.lost) return VK_ERROR_DEVICE_LOST;
    if (faults.failingSubmission == state->counts.submissions++) {
        faults.lost = faults.failure == VK_ERROR_DEVICE_LOST;
        return faults.failure;
    }
    if (faults.actionAt == state->counts.submissions) faults.action();
    return state->real.vkQueueSubmit(queue, count, infos, fence);
}

VkResult waitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t timeout) {
    const VkResult result = state->real.vkWaitForFences(device, count, fences, all, timeout);
    const std::lock_guard lock(state->mutex);
    ++state->counts.waits;
    return result;
}

VkResult beginCommands(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
    const std::lock_guard lock(state->mutex);
    ++state->counts.recordings;
    return state->real.vkBeginCommandBuffer(commands, info);
}

VkResult createModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    const VkResult result = state->real.vkCreateShaderModule(device, info, allocator, module);
    const std::lock_guard lock(state->mutex);
    for (const vulkan::Shader& shader : vulkan::builtShaders) {
        if (shader.code.data() == info->pCode) state->moduleNames[*module] = shader.name;
    }
    return result;
}

VkResult createPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                         VkPipeline* pipelines) {
    const VkResult result =
        state->real.vkCreateComputePipelines(device, cache, count, infos, allocator, pipelines);
    const std::lock_guard lock(state->mutex);
    for (uint32_t index = 0; index < count; ++index) {
        state->pipelineNames[pipelines[index]] = state->moduleNames[infos[index].stage.module];
    }
    return result;
}

void bindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    const std::lock_guard lock(state->mutex);
    state->boundNames[commands] = state->pipelineNames[pipeline];
    state->real.vkCmdBindPipeline(commands, point, pipeline);
}

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    const std::lock_guard lock(state->mutex);
    const auto& spoiled = state->faults.spoiled;
    if (spoiled && state->boundNames[commands].find(*spoiled) != std::string::npos) return;
    state->real.vkCmdDispatch(commands, x, y, z);
}

}  // namespace

FaultyDriver::FaultyDriver() : state_(std::make_unique<State>()) {
    state = state_.get();
    auto& calls = VULKAN_HPP_DEFAULT_DISPATCHER;
    calls.vkGetPhysicalDeviceProperties = getProperties;
    calls.vkCreateDevice = createDevice;
    calls.vkAllocateMemory = allocateMemory;
    calls.vkFreeMemory = freeMemory;
    calls.vkQueueSubmit = submit;
    calls.vkWaitForFences = waitForFences;
    calls.vkBeginCommandBuffer = beginCommands;
    calls.vkCreateShaderModule = createModule;
    calls.vkCreateComputePipelines = createPipelines;
    calls.vkCmdBindPipeline = bindPipeline;
    calls.vkCmdDispatch = dispatch;
}

FaultyDriver::~FaultyDriver() {
    VULKAN_HPP_DEFAULT_DISPATCHER = state_->real;
    state = nullptr;
}

void FaultyDriver::poseAsGpu() {
    const std::lock_guard lock(state_->mutex);
    state_->posesAsGpu = true;
}

void FaultyDriver::limitMemory(uint64_t bytes) {
    const std::lock_guard lock(state_->mutex);
    state_->faults.memoryLimit = bytes;
}

void FaultyDriver::loseDeviceAfter(int submissions) {
    const std::lock_guard lock(state_->mutex);
    state_->faults.failingSubmission = state_->counts.submissions + submissions;
    state_->faults.failure = VK_ERROR_DEVICE_LOST;
}

void FaultyDriver::runOutOfMemoryAfter(int submissions) {
    const std::lock_guard lock(state_->mutex);
    state_->faults.failingSubmission = state_->counts.submissions + submissions;
    state_->faults.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void FaultyDriver::spoilShaders(const std::string& namePart) {
    const std::lock_guard lock(state_->mutex);
    state_->faults.spoiled = namePart;
}

void FaultyDriver::callAfter(int submissions, std::function<void()> action) {
    const std::lock_guard lock(state_->mutex);
    state_->faults.actionAt = state_->counts.submissions + submissions;
    state_->faults.action = std::move(action);
}

void FaultyDriver::heal() {
    const std::lock_guard lock(state_->mutex);
    state_->faults = {};
}

FaultyDriver::Counts FaultyDriver::counts() const {
    const std::lock_guard lock(state_->mutex);
    return state_->counts;
}

}  // namespace qs::test
