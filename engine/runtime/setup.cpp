#include "runtime/setup.h"

namespace qs::runtime {

std::string Setup::describe() const {
    if (!device) return message("Running on the CPU.");
    std::string where =
        message("Running {} of {} layers on {}, with {} kernels.", options.gpuLayers.value_or(0), layers,
                device->name, vulkan::pathName(device->features.path));
    if (const int experts = options.cpuExperts.value_or(0); experts > layers - options.gpuLayers.value_or(0))
        where += ' ' + message("The experts of the first {} layers run on the CPU.", experts);
    return streamsFrom
               ? where + ' ' + message("Prompts of {} tokens or more use it for all layers.", *streamsFrom)
               : where;
}

}  // namespace qs::runtime
