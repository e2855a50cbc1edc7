#include "cli/setup_report.h"

#include <nlohmann/json.hpp>

#include "cli/terminal.h"

namespace qs::cli {

std::string setupText(const runtime::Setup& setup) {
    std::string text;
    for (const std::string& notice : setup.notices) text += notice + "\n";
    text += setup.describe();
    if (text.find(setup.whyCpu) == std::string::npos) text += " " + setup.whyCpu;
    return printable(text) + "\n";
}

Json withSetup(Json result, const runtime::Setup& setup) {
    const graph::CacheTypes cache = setup.options.cache;
    result["gpu_layers"] = setup.options.gpuLayers.value_or(0);
    result["cpu_experts"] = setup.options.cpuExperts.value_or(0);
    result["device"] = setup.device ? Json(setup.device->name) : Json();
    result["kernel_path"] = setup.device ? Json(vulkan::pathName(setup.device->features.path)) : Json();
    result["kv"] = fmt::format("{},{}", cacheTypeName(cache.keys), cacheTypeName(cache.values));
    result["notices"] = setup.notices;
    return result;
}

}  // namespace qs::cli
