#include <nlohmann/json.hpp>

#include "cli/file_plans.h"
#include "cli/terminal.h"
#include "package/shards.h"

namespace qs::cli {
namespace {

class MergeCommand : public PlanningCommand {
public:
    std::vector<Argument> arguments() override {
        return {{"IN", &input_, "Any shard of the set", true},
                {"OUT", &output_, "The GGUF file to write", true},
                dryRunFlag()};
    }

    void run() override {
        const package::MergePlan plan = package::planMerge(gguf::File::open(input_));
        plan.source->refuseToOverwrite(output_);
        if (!dryRun) package::writeMerge(plan, output_, TerminalProgress().progress());
        report(fmt::format("{} from {}", output_, counted(plan.shards, "shard")), plan.bytes, plan.notes,
               {{"path", output_}, {"shards", plan.shards}});
    }

private:
    std::string input_;
    std::string output_;
};

const Registration<MergeCommand> registration("merge", "Merge a set of shards into one GGUF file");

}  // namespace
}  // namespace qs::cli
