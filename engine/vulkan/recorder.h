#pragma once

#include <span>
#include <tuple>

#include "vulkan/devices.h"

namespace qs::vulkan {

class Buffer;

/// Some bytes of a buffer; false if it stands for none.
struct Slice {
    const Buffer* buffer = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;

    explicit operator bool() const { return buffer != nullptr; }
    Slice part(uint64_t from, uint64_t bytes) const { return {buffer, offset + from, bytes}; }
    Slice from(uint64_t start) const { return part(start, size - start); }
};

/// A buffer reference in a shader's push constants.
using Address = uint64_t;

struct Kernel {
    std::string shader;
    /// Specialization constants, from id 0 on. The first is the workgroup's size.
    std::vector<uint32_t> constants;
    bool operator<(const Kernel& other) const {
        return std::tie(shader, constants) < std::tie(other.shader, other.constants);
    }
};

/// Each is at most maxGroups.
struct Groups {
    uint32_t x = 1;
    uint32_t y = 1;
    uint32_t z = 1;
};
constexpr uint32_t maxGroups = 65535;
constexpr size_t maxParameterBytes = 128;

/// Where ops write down their work. Dispatches may run at the same time, unless one writes what another uses.
class Recorder {
public:
    virtual ~Recorder() = default;
    virtual const Features& features() const = 0;

    /// The only way to an address, so that no use goes unnoticed. They count for the next dispatch, and give
    /// 0 for no slice. What is both read and written counts as written.
    virtual Address read(const Slice& slice) = 0;
    virtual Address write(const Slice& slice) = 0;

    /// `work` is in multiply-adds. No dispatch should do much more than features().submissionWork.
    template <class Parameters>
    void dispatch(const Kernel& kernel, const Parameters& parameters, Groups groups, double work = 0) {
        static_assert(sizeof parameters <= maxParameterBytes && sizeof parameters % 4 == 0);
        record(kernel, std::as_bytes(std::span(&parameters, 1)), groups, work);
    }

private:
    virtual void record(const Kernel& kernel, std::span<const std::byte> parameters, Groups groups,
                        double work) = 0;
};

}  // namespace qs::vulkan
