#include "cli/file_plans.h"

#include <nlohmann/json.hpp>

#include "base/units.h"
#include "cli/terminal.h"

namespace qs::cli {

void PlanningCommand::report(const std::string& what, uint64_t bytes, const std::vector<std::string>& notes,
                             Json result) const {
    if (json) {
        result.update({{"bytes", bytes}, {"written", !dryRun}, {"notes", notes}});
        return printJson(result);
    }
    fmt::print("{} {}: {}\n", dryRun ? "Would write" : "Wrote", printable(what), formatBytes(bytes));
    std::fflush(stdout);
    for (const std::string& note : notes) fmt::print(stderr, "Note: {}\n", printable(note));
}

uint64_t sizeIn(const std::string& text, const char* flag) {
    if (const std::optional<uint64_t> bytes = parseBytes(text)) return *bytes;
    throw UsageError("{} takes a size such as 240MB, 1.5GiB or 1000000, not '{}'.", flag, text);
}

std::string counted(size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace qs::cli
