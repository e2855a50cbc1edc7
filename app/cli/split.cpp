#include <nlohmann/json.hpp>
#include <ranges>

#include "base/units.h"
#include "cli/file_plans.h"
#include "cli/terminal.h"
#include "package/shards.h"

namespace qs::cli {
namespace {

class SplitCommand : public PlanningCommand {
public:
    std::vector<Argument> arguments() override {
        return {{"IN", &input_, "A GGUF file, any of its shards, or a package's manifest", true},
                {"OUT", &output_, "The shards' path before -00001-of-0000N.gguf, or a folder for them", true},
                {"--max-size,--split-max-size", &maxSize_, "The largest shard, such as 500MB or 4GiB"},
                {"--max-tensors,--split-max-tensors", &options_.maxTensors,
                 "The most tensors in a shard (128 if neither limit is given)"},
                {"--metadata-alone,--no-tensor-first-split", &options_.metadataAlone,
                 "Put no tensors in the first shard"},
                replaceFlag(),
                dryRunFlag()};
    }

    void run() override {
        if (maxSize_) options_.maxBytes = sizeIn(*maxSize_, "--max-size");
        options_.existing = existing();
        const package::SplitPlan plan = package::planSplit(gguf::File::open(input_), output_, options_);
        if (!dryRun) package::writeSplit(plan, TerminalProgress().progress());

        Json shards = Json::array();
        std::vector<std::vector<std::string>> rows = {{"Shard", "Tensors", "Size"}};
        for (const auto& [shard, tensors] : std::views::zip(plan.shards, plan.tensors)) {
            shards.push_back({{"path", shard.path.string()}, {"bytes", shard.bytes}, {"tensors", tensors}});
            rows.push_back({shard.path.string(), std::to_string(tensors), formatBytes(shard.bytes)});
        }
        if (!json) printTable(rows, "lrr");
        report(counted(plan.shards.size(), "shard"), package::totalBytes(plan.shards), plan.notes,
               {{"path", plan.shards.front().path.string()}, {"shards", std::move(shards)}});
    }

private:
    std::string input_;
    std::string output_;
    std::optional<std::string> maxSize_;
    package::SplitOptions options_;
};

const Registration<SplitCommand> registration("split", "Split a GGUF file into shards that llama.cpp loads");

}  // namespace
}  // namespace qs::cli
