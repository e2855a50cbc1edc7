#pragma once

// What edit, split, merge, pack and join share.

#include "base/json.h"
#include "cli/command.h"
#include "package/outputs.h"

namespace qs::cli {

/// A command that plans its files before it writes them.
class PlanningCommand : public Command {
protected:
    Argument dryRunFlag() { return {"--dry-run", &dryRun, "Show the plan, and write nothing"}; }
    Argument replaceFlag() { return {"--force", &force, "Replace files that are in the way"}; }
    package::Existing existing() const {
        return force ? package::Existing::Replace : package::Existing::Refuse;
    }

    /// Prints "Wrote WHAT" or "Would write WHAT" and then the notes or, with --json, `result` with the notes.
    void report(const std::string& what, uint64_t bytes, const std::vector<std::string>& notes,
                Json result) const;

    bool dryRun = false;
    bool force = false;
};

/// Throws a UsageError that names `flag` if `text` is not a size.
uint64_t sizeIn(const std::string& text, const char* flag);

/// "1 shard", "3 shards".
std::string counted(size_t count, const char* noun);

}  // namespace qs::cli
