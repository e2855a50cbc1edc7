#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/shared_library.h"
#include "base/strings.h"
#include "base/system.h"
#include "vulkan/api.h"
#include "vulkan/shaders.h"

VULKAN_HPP_DEFAULT_DISPATCH_LOADER_DYNAMIC_STORAGE

namespace qs::vulkan {
namespace {

/// Shaders count bytes in 32 bits, and drivers place very large blocks badly.
constexpr uint64_t largestBuffer = (uint64_t{2} << 30) - (1 << 20);

template <class Wanted>
Wanted featuresOf(vk::PhysicalDevice physical) {
    return physical.getFeatures2<vk::PhysicalDeviceFeatures2, Wanted>().template get<Wanted>();
}

template <class Wanted>
Wanted propertiesOf(vk::PhysicalDevice physical) {
    return physical.getProperties2<vk::PhysicalDeviceProperties2, Wanted>().template get<Wanted>();
}

DeviceType typeOf(vk::PhysicalDeviceType type) {
    if (type == vk::PhysicalDeviceType::eDiscreteGpu) return DeviceType::Discrete;
    if (type == vk::PhysicalDeviceType::eIntegratedGpu) return DeviceType::Integrated;
    return type == vk::PhysicalDeviceType::eCpu ? DeviceType::Software : DeviceType::Virtual;
}

void readHeaps(vk::PhysicalDevice physical, DeviceInfo& info) {
    info.reportsUse = hasExtension(physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    vk::PhysicalDeviceMemoryBudgetPropertiesEXT budget;
    vk::PhysicalDeviceMemoryProperties2 memory{.pNext = info.reportsUse ? &budget : nullptr};
    physical.getMemoryProperties2(&memory);
    for (uint32_t index = 0; index < memory.memoryProperties.memoryHeapCount; ++index) {
        const vk::MemoryHeap& heap = memory.memoryProperties.memoryHeaps[index];
        const uint64_t allowed = info.reportsUse ? std::min(budget.heapBudget[index], heap.size) : heap.size;
        const uint64_t ours = budget.heapUsage[index];
        info.heaps.push_back({heap.size, allowed - std::min(allowed, ours), ours,
                              static_cast<bool>(heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal)});
    }
}

/// Empty if nothing is.
std::string missingFeature(vk::PhysicalDevice physical) {
    using enum vk::SubgroupFeatureFlagBits;
    const auto eleven = featuresOf<vk::PhysicalDeviceVulkan11Features>(physical);
    const auto twelve = featuresOf<vk::PhysicalDeviceVulkan12Features>(physical);
    const auto subgroups = propertiesOf<vk::PhysicalDeviceSubgroupProperties>(physical);
    const vk::SubgroupFeatureFlags operations = eBasic | eArithmetic | eShuffle;
    if (!twelve.bufferDeviceAddress) return "bufferDeviceAddress";
    if (!twelve.scalarBlockLayout) return "scalarBlockLayout";
    if (!eleven.storageBuffer16BitAccess) return "storageBuffer16BitAccess";
    const bool inCompute = static_cast<bool>(subgroups.supportedStages & vk::ShaderStageFlagBits::eCompute);
    if (!inCompute || (subgroups.supportedOperations & operations) != operations)
        return "subgroup arithmetic";
    return {};
}

uint32_t chooseSubgroupSize(vk::PhysicalDevice physical) {
    if (!controlsSubgroups(physical))
        return propertiesOf<vk::PhysicalDeviceSubgroupProperties>(physical).subgroupSize;
    const auto sizes = propertiesOf<vk::PhysicalDeviceSubgroupSizeControlProperties>(physical);
    return std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
}

/// The largest one; zeros if there is none.
MatrixShape matrixShapeOf([[maybe_unused]] vk::PhysicalDevice physical) {
    MatrixShape best;
#ifdef VK_KHR_cooperative_matrix
    const auto twelve = featuresOf<vk::PhysicalDeviceVulkan12Features>(physical);
    if (!twelve.shaderFloat16 || !twelve.vulkanMemoryModel || !controlsSubgroups(physical) ||
        !featuresOf<vk::PhysicalDeviceCooperativeMatrixFeaturesKHR>(physical).cooperativeMatrix) {
        return best;
    }
    using enum vk::ComponentTypeKHR;
    for (const auto& shape : physical.getCooperativeMatrixPropertiesKHR()) {
        if (shape.AType == eFloat16 && shape.BType == eFloat16 && shape.CType == eFloat32 &&
            shape.ResultType == eFloat32 && shape.scope == vk::ScopeKHR::eSubgroup &&
            std::max({shape.MSize, shape.NSize, shape.KSize}) <= 16 &&
            shape.MSize * shape.NSize * shape.KSize > best.m * best.n * best.k) {
            best = {shape.MSize, shape.NSize, shape.KSize};
        }
    }
#endif
    return best;
}

void choosePath(vk::PhysicalDevice physical, DeviceInfo& info) {
    Features& features = info.features;
    features.paths = {KernelPath::Float};
    if (hasExtension(physical, VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME) &&
        featuresOf<vk::PhysicalDeviceShaderIntegerDotProductFeatures>(physical).shaderIntegerDotProduct) {
        features.paths.push_back(KernelPath::IntegerDot);
        // Where the driver only emulates them, floats are faster.
        if (propertiesOf<vk::PhysicalDeviceShaderIntegerDotProductProperties>(physical)
                .integerDotProduct4x8BitPackedSignedAccelerated) {
            features.path = KernelPath::IntegerDot;
        }
    }
    if (hasExtension(physical, "VK_KHR_cooperative_matrix")) {
        if (!hasCooperativeShaders) {
            info.pathNote = message(
                "The device has cooperative matrices, but this build's Vulkan tools were too old for them.");
        } else if (features.matrix = matrixShapeOf(physical); features.matrix.m > 0) {
            features.path = features.paths.emplace_back(KernelPath::CooperativeMatrix);
        }
    }
    const auto wanted = environment("QUANTSCOPE_GPU_PATH");
    if (!wanted) return;
    const auto named = std::find_if(features.paths.begin(), features.paths.end(),
                                    [&](KernelPath path) { return pathName(path) == *wanted; });
    if (named != features.paths.end()) {
        features.path = *named;
    } else {
        info.unusable = message("QUANTSCOPE_GPU_PATH is '{}', but this device runs only: {}.", *wanted,
                                joinNames(features.paths, pathName));
    }
}

}  // namespace

Instance sharedInstance() {
    static std::mutex mutex;
    static Instance::weak_type held;
    const std::lock_guard lock(mutex);
    if (Instance instance = held.lock()) return instance;

    static void* const entry = findSystemFunction("libvulkan.so.1", "vkGetInstanceProcAddr");
    if (!entry)
        throw Error("Vulkan is not installed. Install your GPU's driver and the Vulkan loader (libvulkan1).");
    VULKAN_HPP_DEFAULT_DISPATCHER.init(reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry));
    const vk::ApplicationInfo application{.pApplicationName = "Quantscope", .apiVersion = VK_API_VERSION_1_2};
    try {
        auto instance = std::make_shared<const vk::UniqueInstance>(
            vk::createInstanceUnique({.pApplicationInfo = &application}));
        VULKAN_HPP_DEFAULT_DISPATCHER.init(**instance);
        held = instance;
        return instance;
    } catch (const vk::IncompatibleDriverError&) {
        throw Error("No Vulkan driver was found. Install the one for your GPU.");
    }
}

bool hasExtension(vk::PhysicalDevice physical, std::string_view name) {
    const auto extensions = physical.enumerateDeviceExtensionProperties();
    return std::any_of(extensions.begin(), extensions.end(), [&](const vk::ExtensionProperties& each) {
        return name == each.extensionName.data();
    });
}

bool controlsSubgroups(vk::PhysicalDevice physical) {
    if (!hasExtension(physical, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) return false;
    const auto features = featuresOf<vk::PhysicalDeviceSubgroupSizeControlFeatures>(physical);
    return features.subgroupSizeControl && features.computeFullSubgroups &&
           propertiesOf<vk::PhysicalDeviceSubgroupSizeControlProperties>(physical)
                   .requiredSubgroupSizeStages &
               vk::ShaderStageFlagBits::eCompute;
}

DeviceInfo describe(vk::PhysicalDevice physical, int index) {
    const vk::PhysicalDeviceProperties basic = physical.getProperties();
    DeviceInfo info;
    info.index = index;
    info.name = basic.deviceName.data();
    info.type = typeOf(basic.deviceType);
    if (basic.apiVersion < VK_API_VERSION_1_2) {
        info.unusable = message("Its driver is older than Vulkan 1.2. Update the driver.");
        return info;
    }
    const auto driver = propertiesOf<vk::PhysicalDeviceDriverProperties>(physical);
    info.driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
    info.identity = fmt::format("{} {:x}:{:x} {} {:x} {:02x}", info.name, basic.vendorID, basic.deviceID,
                                info.driver, basic.driverVersion, fmt::join(basic.pipelineCacheUUID, ""));
    readHeaps(physical, info);
    if (const std::string missing = missingFeature(physical); !missing.empty()) {
        info.unusable = message("Its driver lacks {}. A newer driver may have it.", missing);
        return info;
    }
    Features& features = info.features;
    features.subgroupSize = chooseSubgroupSize(physical);
    features.maxWorkgroupSize = basic.limits.maxComputeWorkGroupInvocations;
    features.sharedBytes = basic.limits.maxComputeSharedMemorySize;
    features.maxBufferBytes = std::min<uint64_t>(
        largestBuffer,
        propertiesOf<vk::PhysicalDeviceMaintenance3Properties>(physical).maxMemoryAllocationSize);
    features.submissionWork = info.type == DeviceType::Discrete   ? 1e11
                              : info.type == DeviceType::Software ? 2e8
                                                                  : 1e10;
    choosePath(physical, info);
    return info;
}

DeviceList listDevices() {
    DeviceList list;
    try {
        const Instance instance = sharedInstance();
        for (const vk::PhysicalDevice physical : (*instance)->enumeratePhysicalDevices()) {
            list.devices.push_back(describe(physical, static_cast<int>(list.devices.size())));
        }
        if (list.devices.empty())
            list.whyNone = message("No installed Vulkan driver finds a GPU. Install the one for yours.");
    } catch (const vk::SystemError& error) {
        list = {{}, message("Vulkan finds no working GPU driver ({}).", error.what())};
    } catch (const Error& error) {
        list.whyNone = error.what();
    }
    return list;
}

}  // namespace qs::vulkan
