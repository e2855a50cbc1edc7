#include "runtime/setup.h"

namespace qs::runtime {

std::string Setup::describe() const {
    if (!device) return message("Running on the CPU.");
    return message("Running {} of {} layers on {}, with {} kernels.", options.gpuLayers.value_or(0), layers,
                   device->name, vulkan::pathName(device->features.path));
}

}  // namespace qs::runtime
