#include "vulkan/devices.h"

#include <algorithm>
#include <array>

namespace qs::vulkan {

std::string_view pathName(KernelPath path) {
    return std::array{"float", "integer-dot", "cooperative-matrix"}.at(static_cast<size_t>(path));
}

bool Features::has(KernelPath wanted) const {
    return std::find(paths.begin(), paths.end(), wanted) != paths.end();
}

bool DeviceInfo::usesHeap(size_t heap) const {
    // A card's smaller local heap is only the window that the host sees of the same memory.
    const auto largest = std::max_element(heaps.begin(), heaps.end(), [](const Heap& a, const Heap& b) {
        return std::pair(a.deviceLocal, a.size) < std::pair(b.deviceLocal, b.size);
    });
    return sharesRam() || &heaps[heap] == &*largest;
}

Heap DeviceInfo::memory() const {
    Heap all = {.deviceLocal = true};
    for (size_t heap = 0; heap < heaps.size(); ++heap) {
        if (!usesHeap(heap)) continue;
        all.size += heaps[heap].size;
        all.free += heaps[heap].free;
        all.ours += heaps[heap].ours;
    }
    return all;
}

}  // namespace qs::vulkan
