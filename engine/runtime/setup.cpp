#include "runtime/setup.h"

namespace qs::runtime {

std::string Setup::describe() const {
    if (!device) return message("Running on the CPU.");
    const std::string where =
        message("Running {} of {} layers on {}, with {} kernels.", options.gpuLayers.value_or(0), layers,
                device->name, vulkan::pathName(device->features.path));
    return streamsFrom
               ? where + ' ' + message("Prompts of {} tokens or more use it for all layers.", *streamsFrom)
               : where;
}

}  // namespace qs::runtime
