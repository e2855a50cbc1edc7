#include <array>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/metadata_json.h"
#include "gguf/summary.h"

namespace qs::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr size_t previewBytes = 80;

const char* kindName(gguf::Kind kind) {
    return std::array{"model", "projector", "adapter", "imatrix"}.at(static_cast<size_t>(kind));
}

std::vector<std::string> shardNames(const gguf::File& file) {
    std::vector<std::string> names;
    for (const auto& path : file.shardPaths()) names.push_back(path.string());
    return names;
}

Json fileJson(const gguf::File& file) {
    const gguf::Summary summary = gguf::summarize(file);
    Json tensors = Json::array();
    for (const gguf::Tensor& tensor : file.tensors()) {
        Json entry = {{"name", tensor.name},     {"type", tensor.typeName}, {"shape", tensor.shape},
                      {"offset", tensor.offset}, {"bytes", tensor.bytes},   {"shard", tensor.shard}};
        if (!tensor.problem.empty()) entry["problem"] = tensor.problem;
        tensors.push_back(std::move(entry));
    }
    Json result = {{"kind", kindName(file.kind())},
                   {"name", summary.name},
                   {"architecture", summary.architecture},
                   {"recipe", summary.recipe},
                   {"weights", summary.weights},
                   {"bits_per_weight", summary.bitsPerWeight},
                   {"file_bytes", file.fileBytes()},
                   {"shards", shardNames(file)},
                   {"problems", file.problems()},
                   {"tensors", nullptr},
                   {"metadata", nullptr}};
    // Filled in last, as an object copies its values whenever it grows.
    result["tensors"] = std::move(tensors);
    result["metadata"] = metadataJson(file.metadata());
    return result;
}

void printSummary(const gguf::File& file) {
    const gguf::Summary summary = gguf::summarize(file);
    Rows rows = {{"Name", summary.name}, {"Kind", kindName(file.kind())}};
    if (!summary.architecture.empty()) rows.push_back({"Architecture", summary.architecture});
    if (summary.weights > 0) {
        rows.push_back({"Weights", fmt::format("{} in {} tensors", formatCount(summary.weights),
                                               file.tensors().size())});
        rows.push_back(
            {"Precision", fmt::format("{}, {:.2f} bits per weight", summary.recipe, summary.bitsPerWeight)});
    }
    rows.push_back({"Size", formatBytes(file.fileBytes())});
    if (file.bigEndian()) rows.push_back({"Byte order", "big-endian"});
    if (const auto shards = shardNames(file); shards.size() > 1) {
        for (const std::string& shard : shards) rows.push_back({"Shard", shard});
    }
    printTable(rows, "ll");
}

void printMetadata(const gguf::Metadata& metadata) {
    if (metadata.entries().empty()) return;
    Rows rows = {{}, {"Key", "Type", "Value"}};
    for (const auto& [key, value] : metadata.entries()) {
        rows.push_back({key, value.typeText(), value.preview(previewBytes)});
    }
    printTable(rows, "lll");
}

void printTensors(const gguf::File& file) {
    if (file.tensors().empty()) return;
    Rows rows = {{}, {"Tensor", "Type", "Shape", "Size"}};
    for (const gguf::Tensor& tensor : file.tensors()) {
        rows.push_back({tensor.name, tensor.typeName, gguf::shapeText(tensor), formatBytes(tensor.bytes),
                        tensor.problem.empty() ? "" : "unreadable"});
    }
    printTable(rows, "lllrl");
}

class Inspect : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true}};
    }

    void run() override {
        const auto file = gguf::File::open(path_);
        if (json) return printJson(fileJson(*file));
        printSummary(*file);
        printMetadata(file->metadata());
        printTensors(*file);
        // Last, so that a long table cannot scroll them away.
        if (!file->problems().empty()) fmt::print("\nProblems\n");
        for (const std::string& problem : file->problems()) fmt::print("- {}\n", printable(problem));
    }

private:
    std::string path_;
};

const Registration<Inspect> registration("inspect", "List a file's metadata, tensors and problems");

}  // namespace
}  // namespace qs::cli
