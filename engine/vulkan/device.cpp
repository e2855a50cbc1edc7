#include <algorithm>
#include <utility>

#include "base/cache_files.h"
#include "vulkan/driver.h"
#include "vulkan/shaders.h"

namespace qs::vulkan {
namespace {

constexpr std::string_view cacheKind = "pipelines";

vk::PhysicalDevice findPhysical(const Instance& instance, const DeviceInfo& info) {
    const auto all = (*instance)->enumeratePhysicalDevices();
    if (std::cmp_less(info.index, all.size()) && describe(all[info.index], 0).identity == info.identity) {
        return all[info.index];
    }
    throw DeviceFailure(DeviceFailure::Cause::Lost, "{} is no longer there.", info.name);
}

/// One without graphics if there is any, so that the desktop need not queue behind a long prompt.
uint32_t chooseQueueFamily(vk::PhysicalDevice physical) {
    const auto families = physical.getQueueFamilyProperties();
    const auto rank = [](const vk::QueueFamilyProperties& family) {
        return !(family.queueFlags & vk::QueueFlagBits::eCompute) ? 0
               : family.queueFlags & vk::QueueFlagBits::eGraphics ? 1
                                                                  : 2;
    };
    return std::max_element(families.begin(), families.end(),
                            [&](const auto& a, const auto& b) { return rank(a) < rank(b); }) -
           families.begin();
}

vk::UniqueDevice createDevice(vk::PhysicalDevice physical, uint32_t family, const Features& features) {
    const bool matrices = features.has(KernelPath::CooperativeMatrix);
    vk::PhysicalDeviceVulkan11Features eleven{.storageBuffer16BitAccess = true};
    vk::PhysicalDeviceVulkan12Features twelve{.pNext = &eleven,
                                              .shaderFloat16 = matrices,
                                              .scalarBlockLayout = true,
                                              .bufferDeviceAddress = true,
                                              .vulkanMemoryModel = matrices};
    void* chain = &twelve;
    std::vector<const char*> extensions;
    const auto enable = [&](const char* extension, auto& feature) {
        extensions.push_back(extension);
        feature.pNext = std::exchange(chain, &feature);
    };
    vk::PhysicalDeviceSubgroupSizeControlFeatures subgroups{.subgroupSizeControl = true,
                                                            .computeFullSubgroups = true};
    if (controlsSubgroups(physical)) enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, subgroups);
    vk::PhysicalDeviceShaderIntegerDotProductFeatures dot{.shaderIntegerDotProduct = true};
    if (features.has(KernelPath::IntegerDot)) enable(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME, dot);
#ifdef VK_KHR_cooperative_matrix
    vk::PhysicalDeviceCooperativeMatrixFeaturesKHR cooperative{.cooperativeMatrix = true};
    if (matrices) enable(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, cooperative);
#endif
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue{
        .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
    return physical.createDeviceUnique({.pNext = chain,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue,
                                        .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                        .ppEnabledExtensionNames = extensions.data()});
}

std::span<const uint32_t> shaderCode(const std::string& name) {
    for (const Shader& shader : builtShaders) {
        if (shader.name == name) return shader.code;
    }
    throw std::logic_error("No shader is named " + name);
}

}  // namespace

Device::Driver::Driver(const DeviceInfo& owner) : info(owner), instance(sharedInstance()) {
    guarded([this] { start(); });
}

void Device::Driver::start() {
    physical = findPhysical(instance, info);
    controlsSubgroups_ = controlsSubgroups(physical);
    queueFamily = chooseQueueFamily(physical);
    device = createDevice(physical, queueFamily, info.features);
    queue_ = device->getQueue(queueFamily, 0);
    const vk::PushConstantRange parameters{.stageFlags = vk::ShaderStageFlagBits::eCompute,
                                           .size = maxParameterBytes};
    layout =
        device->createPipelineLayoutUnique({.pushConstantRangeCount = 1, .pPushConstantRanges = &parameters});
    const std::string saved = readCached(cacheKind, info.identity).value_or("");
    cache_ =
        device->createPipelineCacheUnique({.initialDataSize = saved.size(), .pInitialData = saved.data()});
}

vk::Pipeline Device::Driver::pipeline(const Kernel& kernel) {
    const std::lock_guard lock(pipelineMutex_);
    if (const auto made = pipelines_.find(kernel); made != pipelines_.end()) return *made->second;

    const std::span<const uint32_t> code = shaderCode(kernel.shader);
    const vk::UniqueShaderModule module =
        device->createShaderModuleUnique({.codeSize = code.size_bytes(), .pCode = code.data()});
    std::vector<vk::SpecializationMapEntry> entries(kernel.constants.size());
    for (uint32_t id = 0; id < entries.size(); ++id) entries[id] = vk::SpecializationMapEntry{id, 4 * id, 4};
    const vk::SpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(),
                                           4 * entries.size(), kernel.constants.data()};
    vk::PipelineShaderStageCreateInfo stage{.stage = vk::ShaderStageFlagBits::eCompute,
                                            .module = *module,
                                            .pName = "main",
                                            .pSpecializationInfo = &constants};
    const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo size{.requiredSubgroupSize =
                                                                         info.features.subgroupSize};
    if (controlsSubgroups_) {
        stage.pNext = &size;
        stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
    }
    vk::UniquePipeline made =
        device->createComputePipelineUnique(*cache_, {.stage = stage, .layout = *layout}).value;
    return *pipelines_.emplace(kernel, std::move(made)).first->second;
}

void Device::Driver::savePipelines() {
    const std::lock_guard lock(pipelineMutex_);
    if (lost || std::exchange(savedPipelines_, pipelines_.size()) == pipelines_.size()) return;
    try {
        const std::vector<uint8_t> bytes = device->getPipelineCacheData(*cache_);
        const std::string entry(bytes.begin(), bytes.end());
        if (entry != readCached(cacheKind, info.identity)) writeCached(cacheKind, info.identity, entry);
    } catch (const vk::SystemError&) {
        // They are compiled again next time.
    }
}

void Device::Driver::submit(vk::CommandBuffer commands, vk::Fence done) {
    const std::lock_guard lock(queueMutex_);
    queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &commands}, done);
}

void Device::Driver::fail(const vk::SystemError& error) {
    using Cause = DeviceFailure::Cause;
    if (error.code() == vk::Result::eErrorOutOfDeviceMemory ||
        error.code() == vk::Result::eErrorOutOfHostMemory) {
        throw DeviceFailure(Cause::OutOfMemory, "{} ran out of memory.", info.name);
    }
    if (error.code() != vk::Result::eErrorDeviceLost) {
        throw DeviceFailure(Cause::Other, "The driver of {} failed ({}).", info.name, error.what());
    }
    lost = true;
    throw DeviceFailure(Cause::Lost, "{} stopped answering, and its driver reset it.", info.name);
}

std::shared_ptr<Device> Device::open(const DeviceInfo& info) {
    if (!info.unusable.empty()) throw Error("{} cannot run models. {}", info.name, info.unusable);
    static std::mutex mutex;
    static std::map<int, std::weak_ptr<Device>> opened;
    const std::lock_guard lock(mutex);
    std::shared_ptr<Device> device = opened[info.index].lock();
    if (!device || device->driver_->lost) opened[info.index] = device = std::make_shared<Device>(info);
    return device;
}

Device::Device(const DeviceInfo& info) : info_(info), driver_(std::make_unique<Driver>(info_)) {}

Device::~Device() {
    savePipelines();
}

uint64_t Device::allocatedBytes() const {
    return driver_->allocatedBytes;
}

void Device::savePipelines() const {
    driver_->savePipelines();
}

}  // namespace qs::vulkan
