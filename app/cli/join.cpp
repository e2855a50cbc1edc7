#include <nlohmann/json.hpp>
#include <ranges>

#include "base/units.h"
#include "cli/file_plans.h"
#include "cli/terminal.h"
#include "package/pack.h"

namespace qs::cli {
namespace {

class JoinCommand : public PlanningCommand {
public:
    std::vector<Argument> arguments() override {
        return {{"MANIFEST", &manifest_,
                 "A package's manifest.json, or manifest.json#NAME for one of its files", true},
                {"OUT", &output_, "The file to write, or a folder for several", true},
                replaceFlag(),
                dryRunFlag()};
    }

    void run() override {
        const package::JoinPlan plan = package::planJoin(manifest_, output_, existing());
        if (!dryRun) package::writeJoin(plan, TerminalProgress().progress());

        Json files = Json::array();
        std::vector<std::vector<std::string>> rows = {{"File", "Size", "SHA-256"}};
        for (const auto& [output, source] : std::views::zip(plan.outputs, plan.sources)) {
            files.push_back(
                {{"path", output.path.string()}, {"bytes", output.bytes}, {"sha256", source.packed->sha256}});
            rows.push_back({output.path.string(), formatBytes(output.bytes), source.packed->sha256});
        }
        if (!json) printTable(rows, "lrl");
        report(counted(plan.outputs.size(), "file"), package::totalBytes(plan.outputs), plan.notes,
               {{"path", plan.outputs.front().path.string()}, {"files", std::move(files)}});
    }

private:
    std::string manifest_;
    std::string output_;
};

const Registration<JoinCommand> registration("join", "Restore a package's original files");

}  // namespace
}  // namespace qs::cli
