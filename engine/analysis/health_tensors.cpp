// What the container and the tensor table show.

#include <unordered_map>

#include "analysis/health_checks.h"
#include "gguf/diagnosis.h"
#include "gguf/shard.h"
#include "models/family.h"
#include "models/keys.h"

namespace qs::analysis {
namespace {

using models::TensorFault;

constexpr size_t mostContainerFindings = 20;

AffectedTensor affected(const gguf::File& file, const std::string& name, std::string detail = {}) {
    const gguf::Tensor* tensor = file.find(name);
    return {name, tensor ? static_cast<int>(tensor - file.tensors().data()) : -1, std::move(detail)};
}

void addIfAny(Findings& findings, Finding finding) {
    if (!finding.tensors.empty()) findings.push_back(std::move(finding));
}

Finding rejectionFinding(const gguf::File& file, const gguf::Rejection& rejection) {
    Finding finding = {
        Severity::Problem, rejection.truncation ? "truncated" : "unreadable-tensors",
        rejection.truncation ? message("The file is cut off") : message("Some tensors cannot be read"),
        rejection.cause};
    for (const std::string& name : rejection.tensors) finding.tensors.push_back(affected(file, name));
    return finding;
}

void reportFaults(const gguf::File& file, const std::vector<TensorFault>& faults, Findings& findings) {
    Finding missing = {Severity::Problem, "missing-tensors", message("Tensors are missing"),
                       message("The model's architecture and metadata call for tensors that are not there."),
                       message("Convert or download the model again, with all its shards.")};
    Finding misshapen = {Severity::Problem, "misshapen-tensors", message("Tensors have the wrong shape"),
                         message("Their sizes disagree with the model's metadata."),
                         message("Convert or download the model again.")};
    Finding unused = {Severity::Problem, "unused-tensors", message("Tensors have no known use"),
                      message("Quantscope has no place for them in this architecture, and the model would "
                              "run wrongly without them."),
                      message("If other programs run this file, report it to Quantscope.")};
    for (const TensorFault& fault : faults) {
        if (fault.kind == TensorFault::Kind::Missing) {
            missing.tensors.push_back({fault.name});
        } else if (fault.kind == TensorFault::Kind::Unused) {
            unused.tensors.push_back(affected(file, fault.name));
        } else {
            const std::string wanted = fault.rows == 1 ? std::to_string(fault.columns)
                                                       : fmt::format("{} x {}", fault.columns, fault.rows);
            misshapen.tensors.push_back(
                affected(file, fault.name,
                         message("is {}, should be {}", gguf::shapeText(*file.find(fault.name)), wanted)));
        }
    }
    Finding media = {Severity::Note, "media-tensors", message("The file also holds vision or audio tensors"),
                     message("Quantscope runs the text model and leaves these out.")};
    for (const gguf::Tensor& tensor : file.tensors()) {
        if (models::isBesideTheModel(tensor)) media.tensors.push_back(affected(file, tensor.name));
    }
    for (Finding* finding : {&missing, &misshapen, &unused, &media}) addIfAny(findings, std::move(*finding));
}

/// Returns false if we cannot tell which tensors the model should have.
bool checkAgainstFamily(const gguf::File& file, const std::string& architecture, Findings& findings) {
    try {
        const models::Blueprint blueprint = models::readBlueprint(file.metadata(), architecture);
        reportFaults(file, models::Builder::findFaults(blueprint, models::shapesOf(file)), findings);
        return true;
    } catch (const models::Unsupported&) {
        // No fault of the file's; the verdict tells of it.
        return false;
    } catch (const Error& error) {
        findings.push_back(
            {Severity::Problem, "bad-metadata", message("The model's metadata is unusable"), error.what()});
        return false;
    }
}

/// Pruned models keep a layer with nothing in it, and give it no feed-forward size.
bool isEmptyByDesign(const gguf::Metadata& metadata, const std::string& architecture, size_t layer) {
    const gguf::Value* sizes = metadata.find(architecture + ".feed_forward_length");
    return sizes && sizes->isArray() && sizes->holdsNumbers() && layer < sizes->size() &&
           sizes->number(layer) == 0;
}

void checkLayerCount(const gguf::File& file, const std::string& architecture, Findings& findings) {
    const gguf::Metadata& metadata = file.metadata();
    const std::optional<double> stated = statedNumber(metadata, architecture + ".block_count");
    const gguf::Structure structure = gguf::structureOf(file);
    if (!stated || structure.stacks.empty() || structure.stacks[0].name != "blk") return;
    const std::vector<int>& present = structure.stacks[0].layers;

    // Layers that predict further tokens come last. Files may or may not count them, leave them out, or hold
    // nothing else.
    const double optional = statedNumber(metadata, architecture + ".nextn_predict_layers").value_or(0);
    const double needed = optional > 0 && present.front() >= *stated - optional ? 0 : *stated - optional;
    constexpr int mostSought = 4096;
    std::vector<std::string> absent;
    for (int layer = 0; layer < needed && layer < mostSought; ++layer) {
        if (std::binary_search(present.begin(), present.end(), layer)) continue;
        if (!isEmptyByDesign(metadata, architecture, layer)) absent.push_back(std::to_string(layer));
    }
    if (!absent.empty()) {
        findings.push_back({Severity::Problem, "missing-layers", message("Layers are missing"),
                            message("{}.block_count is {}, but these layers have no tensors: {}.",
                                    architecture, *stated, gguf::listNames(absent)),
                            message("Convert or download the model again, with all its shards.")});
    }

    Finding extra = {
        Severity::Warning, "extra-layers", message("There are more layers than the metadata says"),
        message("{}.block_count is {}, but the layers go up to number {}.", architecture, *stated,
                present.back()),
        message("Programs may refuse the file or leave those layers out. Convert or download it again.")};
    for (size_t index = 0; index < structure.places.size(); ++index) {
        const gguf::Place& place = structure.places[index];
        if (place.stack != 0 || place.layer < *stated + optional) continue;
        extra.tensors.push_back({file.tensors()[index].name, static_cast<int>(index)});
    }
    addIfAny(findings, std::move(extra));
}

void checkVocabularySize(const gguf::File& file, Findings& findings) {
    const gguf::Value* tokens = file.metadata().find("tokenizer.ggml.tokens");
    const gguf::Tensor* table = file.find("token_embd.weight");
    if (!tokens || !tokens->isArray() || !table || table->shape.size() != 2) return;
    const uint64_t rows = table->shape[1];
    // A table that is stored the wrong way round has its width here.
    if (rows == tokens->size() || table->shape[0] == tokens->size()) return;
    const std::string sizes =
        message("The vocabulary has {} tokens, and the embedding has {} rows.", tokens->size(), rows);
    if (rows < tokens->size()) {
        findings.push_back({Severity::Problem,
                            "vocabulary-too-large",
                            message("Some tokens have no embedding"),
                            sizes,
                            message("Text that needs the last tokens will fail. Convert the model again with "
                                    "its own tokenizer."),
                            {affected(file, table->name)}});
    } else {
        findings.push_back({Severity::Note,
                            "padded-embedding",
                            message("The embedding has spare rows"),
                            sizes,
                            message("This is usually padding, and does no harm."),
                            {affected(file, table->name)}});
    }
}

}  // namespace

void checkContainer(const gguf::File& file, Findings& findings) {
    std::unordered_map<std::string, const gguf::Rejection*> rejections;
    const size_t shards = file.shardPaths().size();
    for (size_t index = 0; index < shards; ++index) {
        for (const gguf::Rejection& rejection : file.shard(index).rejections) {
            rejections.emplace(rejection.problem(), &rejection);
        }
    }
    const std::vector<std::string>& problems = file.problems();
    for (size_t index = 0; index < std::min(problems.size(), mostContainerFindings); ++index) {
        const auto rejection = rejections.find(problems[index]);
        findings.push_back(rejection != rejections.end()
                               ? rejectionFinding(file, *rejection->second)
                               : Finding{Severity::Problem, "inconsistent-file",
                                         message("The file is incomplete or inconsistent"), problems[index]});
    }
    if (problems.size() > mostContainerFindings) {
        findings.push_back({Severity::Problem, "more-problems", message("More is wrong than is listed here"),
                            message("Problems left out: {}. The inspect command lists them all with --json.",
                                    problems.size() - mostContainerFindings)});
    }
}

void checkTensors(const gguf::File& file, Findings& findings) {
    if (file.tensors().empty()) return;
    const std::string architecture = file.metadata().label("general.architecture");
    if (!checkAgainstFamily(file, architecture, findings)) checkLayerCount(file, architecture, findings);
    checkVocabularySize(file, findings);
}

}  // namespace qs::analysis
