#include "base/output_file.h"
#include "gguf/diagnosis.h"
#include "gguf/shard.h"
#include "integrity/segments.h"
#include "package/pack.h"

namespace qs::package {
namespace {

namespace fs = std::filesystem;

/// The file that was opened, with the other shards of its set.
std::vector<gguf::Source> withItsShards(const gguf::Source& opened) {
    if (opened.packed->kind == "other") return {opened};
    const auto file = gguf::File::open(opened.mapping->path());
    if (integrity::missingShards(*file) > 0) throw Error("{}", gguf::listProblems(file->problems()));
    return gguf::sourcesOf(*file);
}

void refuseGaps(const std::vector<gguf::Source>& sources) {
    std::vector<std::string> causes;
    for (const gguf::Source& source : sources) {
        if (!source.gaps.empty()) causes.push_back(source.gapCauses());
    }
    if (!causes.empty()) throw Error("{}", gguf::listProblems(causes));
}

/// The names come from the manifest, so they must not reach through a link that is in the target already.
void checkTarget(const JoinPlan& plan) {
    for (size_t index = 0; index < plan.outputs.size(); ++index) {
        fs::path path = plan.outputs[index].path;
        plan.sources[index].refuseToOverwrite(path);
        if (!plan.intoFolder) continue;
        for (fs::path name = plan.sources[index].packed->name; name.has_parent_path();
             name = name.parent_path()) {
            path = path.parent_path();
            std::error_code absent;
            if (fs::is_symlink(path, absent))
                throw Error(
                    "{} is a symbolic link, which could lead outside the folder. Join somewhere else.",
                    path.string());
        }
    }
}

}  // namespace

JoinPlan planJoin(const fs::path& manifest, const fs::path& output, Existing existing) {
    const gguf::Source opened = gguf::openSource(manifest);
    if (!opened.package) {
        throw Error(
            "{} is not a package's manifest. Give the {} that came with the segments, or for shards use "
            "merge.",
            manifest.string(), gguf::manifestName);
    }
    const bool toFolder = namesFolder(output);
    const bool toGguf = !toFolder && gguf::isNamedGguf(output);
    const size_t packed = opened.package->manifest.files.size();
    JoinPlan plan;
    plan.existing = existing;
    const bool chosen = gguf::pathOnDisk(manifest) != manifest;
    plan.sources = packed > 1 && (chosen || toGguf) ? withItsShards(opened) : gguf::stitchAll(opened.package);
    refuseGaps(plan.sources);
    if (toGguf && plan.sources.size() > 1) {
        throw Error(
            "The model is {} shards, so it cannot be restored as one file. Name a folder, or use merge.",
            plan.sources.size());
    }
    plan.intoFolder = toFolder || plan.sources.size() > 1;
    for (const gguf::Source& source : plan.sources)
        plan.outputs.push_back(
            {plan.intoFolder ? output / source.packed->name : output, source.packed->length});
    if (!chosen && plan.sources.size() < packed) {
        plan.notes.push_back(
            message("Only {} is restored, of the package's {} files. Name a folder to get them all.",
                    opened.packed->name, packed));
    }
    checkTarget(plan);
    if (plan.intoFolder) noteObstacle(plan.outputs, existing, plan.notes);
    return plan;
}

void writeJoin(const JoinPlan& plan, const Progress& progress) {
    checkTarget(plan);
    if (plan.intoFolder) checkOutputs(plan.outputs, plan.existing);
    const OnStep onStep = stepsOf(progress, message("Joining the segments"), totalBytes(plan.outputs));
    OutputSet outputs;
    // Backwards, so that the model is the last to appear.
    for (size_t index = plan.outputs.size(); index-- > 0;) {
        OutputFile& file = outputs.add(plan.outputs[index].path, plan.outputs[index].bytes);
        integrity::verifySegments(plan.sources[index], onStep, [&](size_t, std::span<const uint8_t> piece) {
            file.write(piece.data(), piece.size());
        });
        file.finish();
    }
    progress.throwIfCancelled();
    outputs.commit();
}

}  // namespace qs::package
