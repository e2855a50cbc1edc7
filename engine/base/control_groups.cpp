#include "base/control_groups.h"

#include <fstream>

namespace qs {

std::vector<ControlGroup> controlGroups(const std::filesystem::path& root, std::string_view controller) {
    std::vector<ControlGroup> groups;
    std::ifstream stream(root / "proc/self/cgroup");
    std::string id;
    std::string controllers;
    std::string path;
    while (std::getline(stream, id, ':') && std::getline(stream, controllers, ':') &&
           std::getline(stream, path)) {
        const bool unified = controllers.empty();
        if (!unified &&
            ("," + controllers + ",").find("," + std::string(controller) + ",") == std::string::npos)
            continue;
        // A container may be told its path on the host and yet see its own group at the top of the mount.
        std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
        groups.push_back({folder, unified ? 2 : 1});
        for (const std::filesystem::path& step : std::filesystem::path(path).relative_path())
            groups.push_back({folder /= step, unified ? 2 : 1});
    }
    return groups;
}

}  // namespace qs
