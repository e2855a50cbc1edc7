#include "package/pack.h"

#include <nlohmann/json.hpp>
#include <ranges>

#include "cli/file_plans.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

void printSegments(const gguf::Manifest& manifest) {
    std::vector<std::vector<std::string>> rows = {{"Segment", "Part", "Offset", "Bytes"}};
    for (const gguf::PackedFile& file : manifest.files) {
        for (const auto& [index, segment] : std::views::enumerate(file.segments)) {
            rows.push_back({segment.file, fmt::format("{} of {}", index + 1, file.segments.size()),
                            std::to_string(segment.offset), std::to_string(segment.length)});
        }
    }
    printTable(rows, "lrrr");
}

class PackCommand : public PlanningCommand {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &source_, "A GGUF file, any of its shards, a manifest, or a folder of models", true},
                {"FOLDER", &folder_, "Where the segments and manifest.json go", true},
                {"--segment-size", &segmentSize_, "The largest segment, such as 95MB (default 240MB)"},
                {"--with", &companions_, "Another file to pack along; may be repeated"},
                {"--alone", &alone_, "Leave out the projectors that are beside the model"},
                {"--model-id", &modelId_, "What the manifest calls the package (default: the model's name)"},
                replaceFlag(),
                dryRunFlag()};
    }

    void run() override {
        const package::PackPlan plan = package::planPack(source_, folder_, options());
        const gguf::Manifest manifest =
            dryRun ? plan.manifest : package::writePack(plan, TerminalProgress().progress());
        const std::string path = plan.outputs.back().path;
        Json result = parseJson(gguf::manifestText(manifest), path);
        result["path"] = path;
        if (!json) printSegments(manifest);
        report(fmt::format("{} and {} of {}", path, counted(plan.outputs.size() - 1, "segment"),
                           manifest.modelId),
               package::totalBytes(plan.outputs), plan.notes, std::move(result));
        if (!json && !dryRun) fmt::print("Read back and joined, the segments have the source's SHA-256.\n");
    }

private:
    package::PackOptions options() const {
        return {.segmentBytes =
                    segmentSize_ ? sizeIn(*segmentSize_, "--segment-size") : package::defaultSegmentBytes,
                .companions = {companions_.begin(), companions_.end()},
                .findCompanions = !alone_,
                .modelId = modelId_,
                .existing = existing()};
    }

    std::string source_;
    std::string folder_;
    std::optional<std::string> segmentSize_;
    std::vector<std::string> companions_;
    bool alone_ = false;
    std::string modelId_;
};

const Registration<PackCommand> registration("pack",
                                             "Cut a model and its companions into segments with a manifest");

}  // namespace
}  // namespace qs::cli
