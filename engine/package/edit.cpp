#include "package/edit.h"

#include <algorithm>
#include <array>

#include "analysis/health.h"
#include "base/parallel.h"
#include "base/system.h"
#include "package/edit_value.h"
#include "package/rewrite.h"

namespace qs::package {
namespace {

using analysis::Finding;

bool matchesAny(const std::string& key, std::initializer_list<const char*> patterns) {
    return std::ranges::any_of(patterns, [&](const char* pattern) { return matchesGlob(key, pattern); });
}

void apply(const Edit& edit, gguf::Metadata& metadata) {
    if (edit.key.starts_with("split."))
        throw Error("{} describes a set of shards, so it cannot be edited. Split or merge the file instead.",
                    edit.key);
    if (edit.text) return metadata.set(edit.key, valueOf(edit, metadata));
    if (!metadata.find(edit.key)) throw Error("The file has no key {} to remove.", edit.key);
    metadata.erase(edit.key);
}

std::vector<Change> changesOf(const std::vector<Edit>& edits, const gguf::Metadata& before,
                              const gguf::Metadata& after) {
    std::vector<Change> changes;
    for (const Edit& edit : edits) {
        const auto valueIn = [&](const gguf::Metadata& metadata) {
            const gguf::Value* value = metadata.find(edit.key);
            return value ? std::optional(*value) : std::nullopt;
        };
        Change change{edit.key, valueIn(before), valueIn(after)};
        if (change.before != change.after && !std::ranges::contains(changes, edit.key, &Change::key))
            changes.push_back(std::move(change));
    }
    return changes;
}

/// What other programs are stricter about than our own checks, and what those cannot judge for a model that
/// we do not run. Empty if nothing.
std::string whyRisky(const Change& change, const std::string& architecture, bool resultRuns) {
    const std::string& key = change.key;
    const bool ofModel = key.starts_with(architecture + '.') || key == "general.architecture";
    if (!change.after) {
        const bool needed =
            (ofModel && !matchesGlob(key, "*.rope.scaling.*")) ||
            matchesAny(key, {"tokenizer.ggml.model", "tokenizer.ggml.tokens", "tokenizer.ggml.merges",
                             "tokenizer.ggml.scores", "tokenizer.ggml.token_type"});
        return needed ? message("Programs need {} to load the model.", key) : "";
    }
    const gguf::ValueType type = change.after->elementType();
    const gguf::ValueType old = change.before ? change.before->elementType() : knownType(key).value_or(type);
    if (type != old && type != knownType(key) && (ofModel || knownType(key) || key.starts_with("tokenizer.")))
        return message("llama.cpp reads {} only as {}.", key, gguf::typeName(knownType(key).value_or(old)));
    const bool shapesTensors = ofModel && !matchesGlob(key, "*context_length") &&
                               matchesAny(key, {"general.architecture", "*_count", "*_count_kv", "*_length"});
    if (!shapesTensors || resultRuns || !change.before) return {};
    return message("{} must agree with the tensors, and Quantscope cannot confirm that it would.", key);
}

/// Compares the health of the file before and after.
void judge(EditPlan& plan) {
    const std::array files = {plan.source, plan.source->withMetadata(plan.metadata)};
    std::array<analysis::Health, 2> health;
    parallelFor(files.size(), [&](size_t index) { health[index] = analysis::checkHeader(files[index]); });
    const auto& [before, after] = health;
    for (const Finding& finding : after.findings) {
        if (std::ranges::contains(before.findings, finding.id, &Finding::id)) continue;
        // A template may be meant for conversations unlike our samples.
        const bool breaks = finding.severity == analysis::Severity::Problem &&
                            finding.id != "failing-template" && finding.id != "template-drops-message";
        (breaks ? plan.breaks : plan.notes).push_back(message("{}. {}", finding.title, finding.text));
    }
    if (plan.breaks.empty() && before.verdict.runs && !after.verdict.runs) {
        plan.breaks.push_back(after.verdict.reason);
        std::erase_if(plan.notes, [&](const std::string& note) { return note.ends_with(plan.breaks[0]); });
    }
    const std::string architecture = plan.source->metadata().label("general.architecture");
    for (const Change& change : plan.changes) {
        std::string why = whyRisky(change, architecture, after.verdict.runs);
        if (!why.empty()) plan.breaks.push_back(std::move(why));
    }
}

}  // namespace

EditPlan planEdit(std::shared_ptr<const gguf::File> source, const std::vector<Edit>& edits) {
    EditPlan plan;
    plan.source = std::move(source);
    const gguf::File& file = *plan.source;
    plan.notes = checkRewritable(file);
    if (const size_t shards = file.shardPaths().size(); shards > 1)
        plan.notes.push_back(message("The {} shards become one file.", shards));
    plan.metadata = gguf::withoutSplitKeys(file.metadata());
    for (const Edit& edit : edits) apply(edit, plan.metadata);
    plan.changes = changesOf(edits, file.metadata(), plan.metadata);
    plan.bytes = writerOf(plan.metadata, file, file.tensors()).fileBytes();
    if (!plan.changes.empty()) judge(plan);
    return plan;
}

void writeEdit(const EditPlan& plan, const std::filesystem::path& output, const Progress& progress) {
    if (!plan.breaks.empty()) {
        throw Error(
            "This edit would break the file, so nothing was written. {} If you are sure, force it (--force).",
            plan.breaks.front());
    }
    rewrite(*plan.source, plan.metadata, output, progress);
}

}  // namespace qs::package
