#include "base/system.h"

#include <fnmatch.h>
#include <hwloc.h>
#include <pwd.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/control_groups.h"
#include "base/resident_code.h"

namespace qs {
namespace {

namespace fs = std::filesystem;

fs::path xdgFolder(const char* variable, const char* underHome) {
    const fs::path chosen = environment(variable).value_or("");
    return chosen.is_absolute() ? chosen : homeFolder() / underHome;
}

/// The number after `label` in a file of "label number" lines; 0 if absent or not a number.
uint64_t numberAfter(const fs::path& file, const std::string& label = "") {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(label)) return std::strtoull(line.c_str() + label.size(), nullptr, 10);
    }
    return 0;
}

void applyMemoryLimit(const ControlGroup& group, MemoryStatus& status) {
    const bool unified = group.version == 2;
    uint64_t limit = numberAfter(group.folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
    // Above memory.high a process lives on, but is slowed to a crawl.
    const uint64_t high = numberAfter(group.folder / "memory.high");
    if (high > 0 && (limit == 0 || high < limit)) limit = high;
    if (limit == 0) return;
    const std::string prefix = unified ? "" : "total_";
    const uint64_t reclaimable = numberAfter(group.folder / "memory.stat", prefix + "active_file ") +
                                 numberAfter(group.folder / "memory.stat", prefix + "inactive_file ");
    const uint64_t used = numberAfter(group.folder / (unified ? "memory.current" : "memory.usage_in_bytes"));
    const uint64_t held = used - std::min(used, reclaimable);
    status.total = std::min(status.total, limit);
    status.available = std::min(status.available, limit - std::min(held, limit));
}

int physicalCoresInMask() {
    // Discovery stops at cores: probing devices and caches would cost start-up time.
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return 0;
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    int cores = 0;
    if (hwloc_topology_load(topology) == 0 && hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_THREAD) == 0) {
        hwloc_obj_t core = nullptr;
        while ((core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core))) {
            cores += hwloc_bitmap_intersects(core->cpuset, mask);
        }
    }
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(topology);
    return cores;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (!value || !*value) return std::nullopt;
    return value;
}

fs::path homeFolder() {
    if (const auto home = environment("HOME")) return *home;
    const passwd* user = getpwuid(getuid());
    return user ? user->pw_dir : "/";
}

fs::path cacheHome() {
    return xdgFolder("XDG_CACHE_HOME", ".cache");
}

fs::path dataFolder() {
    return xdgFolder("XDG_DATA_HOME", ".local/share") / "quantscope";
}

bool isTerminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

bool matchesGlob(const std::string& text, const std::string& pattern) {
    return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

int usableCores() {
    static const int count = [] {
        int64_t cores = physicalCoresInMask();
        if (cores == 0) cores = std::thread::hardware_concurrency();
        for (const ControlGroup& group : controlGroups("/", "cpu")) {
            int64_t quota = 0;
            int64_t period = 0;
            if (group.version == 2) {
                std::ifstream(group.folder / "cpu.max") >> quota >> period;
            } else {
                std::ifstream(group.folder / "cpu.cfs_quota_us") >> quota;
                std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
            }
            if (quota > 0 && period > 0) cores = std::min(cores, quota / period);
        }
        return static_cast<int>(std::max<int64_t>(cores, 1));
    }();
    return count;
}

bool hasArmDotProduct() {
#if defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#else
    return false;
#endif
}

MemoryStatus memoryStatus(const fs::path& root) {
    const auto bytes = [&](const char* file, const char* label) {
        return numberAfter(root / file, label) << 10;
    };
    MemoryStatus status{bytes("proc/meminfo", "MemTotal:"), bytes("proc/meminfo", "MemAvailable:"),
                        bytes("proc/self/status", "VmRSS:"), bytes("proc/self/status", "RssAnon:")};
    status.installed = status.total;
    status.code = residentCode();
    for (const ControlGroup& group : controlGroups(root, "memory")) applyMemoryLimit(group, status);
    return status;
}

}  // namespace qs
