#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace qs::vulkan {

enum class DeviceType : uint8_t { Discrete, Integrated, Virtual, Software };

/// How batches are multiplied, from the slowest way to the fastest.
enum class KernelPath : uint8_t { Float, IntegerDot, CooperativeMatrix };
/// "float", "integer-dot" or "cooperative-matrix".
std::string_view pathName(KernelPath path);

/// Of a subgroup's product of f16 matrices, m x k times k x n, with f32 sums.
struct MatrixShape {
    uint32_t m = 0;
    uint32_t n = 0;
    uint32_t k = 0;
};

/// What kernels and plans depend on.
struct Features {
    /// A power of two. A workgroup's size must be a multiple of it.
    uint32_t subgroupSize = 0;
    uint32_t maxWorkgroupSize = 0;
    uint32_t sharedBytes = 0;
    /// No buffer is larger. Larger tensors are split by rows.
    uint64_t maxBufferBytes = 0;
    /// Multiply-adds in one submission, which keeps clear of the driver's watchdog and lets a stop be quick.
    double submissionWork = 0;
    std::vector<KernelPath> paths;        ///< All that work here, in ascending order.
    KernelPath path = KernelPath::Float;  ///< The fastest, or the one that QUANTSCOPE_GPU_PATH names.
    MatrixShape matrix;

    bool has(KernelPath wanted) const;
};

struct Heap {
    uint64_t size = 0;
    uint64_t free = 0;  ///< What this process could still get; the whole size if the driver does not say.
    uint64_t ours = 0;  ///< What this process uses, the driver's own needs included; 0 if it does not say.
    bool deviceLocal = false;
};

struct DeviceInfo {
    int index = 0;
    std::string name;
    DeviceType type = DeviceType::Discrete;
    std::string driver;    ///< Its name and version.
    std::string identity;  ///< Changes with the device or its driver.
    std::string unusable;  ///< Why models cannot run on it; empty if they can.
    std::string pathNote;  ///< Why a faster path that the device has is not used; mostly empty.
    Features features;
    std::vector<Heap> heaps;
    bool reportsUse = false;  ///< Whether the heaps' `free` and `ours` come from the driver.

    /// Whether its memory is the machine's RAM.
    bool sharesRam() const { return type == DeviceType::Integrated || type == DeviceType::Software; }
    /// The heaps that buffers go to, as one: all where RAM is shared, and else the largest local one.
    Heap memory() const;
    bool usesHeap(size_t heap) const;
};

struct DeviceList {
    std::vector<DeviceInfo> devices;
    std::string whyNone;  ///< What is missing, if there is no device.
};

/// As they are now. The drivers are loaded for it, unless a device is open already.
DeviceList listDevices();

/// The GPU failed, through no fault of the model. Its work can be done again, there or on the CPU.
class DeviceFailure : public Error {
public:
    enum class Cause : uint8_t { OutOfMemory, Lost, Other };

    template <class... Arguments>
    DeviceFailure(Cause why, const char* pattern, const Arguments&... arguments)
        : Error(pattern, arguments...), cause(why) {}

    Cause cause;
};

}  // namespace qs::vulkan
