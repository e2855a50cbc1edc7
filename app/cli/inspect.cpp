#include <future>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "cli/command.h"
#include "cli/health_json.h"
#include "cli/terminal.h"
#include "gguf/diagnosis.h"
#include "gguf/metadata_json.h"
#include "gguf/summary.h"

namespace qs::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr size_t previewBytes = 80;

std::vector<std::string> shardNames(const gguf::File& file) {
    std::vector<std::string> names;
    for (const auto& path : file.shardPaths()) names.push_back(path.string());
    return names;
}

template <class Shares>
Json sharesJson(const Shares& shares) {
    Json list = Json::array();
    for (const gguf::Share& share : shares) {
        list.push_back({{"name", share.name},
                        {"tensors", share.tensors},
                        {"weights", share.weights},
                        {"bytes", share.bytes}});
    }
    return list;
}

Json tensorsJson(const gguf::File& file, const gguf::Structure& structure) {
    Json tensors = Json::array();
    for (size_t index = 0; index < file.tensors().size(); ++index) {
        const gguf::Tensor& tensor = file.tensors()[index];
        const gguf::Place& place = structure.places[index];
        Json entry = {{"name", tensor.name},     {"type", tensor.typeName}, {"shape", tensor.shape},
                      {"offset", tensor.offset}, {"bytes", tensor.bytes},   {"shard", tensor.shard},
                      {"role", place.role}};
        if (place.stack >= 0) {
            entry["stack"] = structure.stacks[place.stack].name;
            entry["layer"] = place.layer;
        }
        if (!tensor.problem.empty()) entry["problem"] = tensor.problem;
        tensors.push_back(std::move(entry));
    }
    return tensors;
}

Json fileJson(const gguf::File& file, const gguf::Structure& structure,
              std::future<analysis::Health>& health) {
    const gguf::Summary summary = gguf::summarize(file, structure);
    const auto stated = [](uint64_t count) { return count > 0 ? Json(count) : Json(); };
    Json result = {{"kind", kindName(file.kind())},
                   {"name", summary.name},
                   {"architecture", summary.architecture},
                   {"recipe", summary.recipe},
                   {"weights", summary.weights},
                   {"active_weights", summary.activeWeights},
                   {"bits_per_weight", summary.bitsPerWeight},
                   {"layers", stated(summary.layers)},
                   {"context", stated(summary.context)},
                   {"experts", stated(summary.experts)},
                   {"experts_used", stated(summary.expertsUsed)},
                   {"by_type", sharesJson(summary.byType)},
                   {"by_role", sharesJson(summary.byPart)},
                   {"file_bytes", file.fileBytes()},
                   {"shards", shardNames(file)},
                   {"problems", file.problems()},
                   {"verdict", nullptr},
                   {"findings", nullptr},
                   {"tensors", nullptr},
                   {"metadata", nullptr}};
    // Filled in last, as an object copies its values whenever it grows.
    result["tensors"] = tensorsJson(file, structure);
    result["metadata"] = metadataJson(file.metadata());
    addHealth(result, health.get());
    return result;
}

void printSummary(const gguf::File& file, const gguf::Summary& summary) {
    Rows rows = {{"Name", summary.name}, {"Kind", kindName(file.kind())}};
    if (!summary.architecture.empty()) rows.push_back({"Architecture", summary.architecture});
    if (summary.weights > 0) {
        rows.push_back({"Weights", fmt::format("{} in {} tensors", formatCount(summary.weights),
                                               file.tensors().size())});
        if (summary.activeWeights != summary.weights) {
            rows.push_back({"Active weights",
                            fmt::format("{}, with {} of {} experts", formatCount(summary.activeWeights),
                                        summary.expertsUsed, summary.experts)});
        }
        rows.push_back(
            {"Precision", fmt::format("{}, {:.2f} bits per weight", summary.recipe, summary.bitsPerWeight)});
    }
    if (summary.layers > 0) rows.push_back({"Layers", std::to_string(summary.layers)});
    if (summary.context > 0) rows.push_back({"Context", fmt::format("{} tokens", summary.context)});
    rows.push_back({"Size", formatBytes(file.fileBytes())});
    if (file.bigEndian()) rows.push_back({"Byte order", "big-endian"});
    if (const auto shards = shardNames(file); shards.size() > 1) {
        for (const std::string& shard : shards) rows.push_back({"Shard", shard});
    }
    printTable(rows, "ll");
}

template <class Shares>
void printShares(const char* heading, const Shares& shares, uint64_t totalBytes) {
    if (totalBytes == 0) return;
    Rows rows = {{}, {heading, "Tensors", "Weights", "Size", "Share"}};
    for (const gguf::Share& share : shares) {
        rows.push_back({share.name, std::to_string(share.tensors), formatCount(share.weights),
                        formatBytes(share.bytes), fmt::format("{:.1f}%", 100.0 * share.bytes / totalBytes)});
    }
    printTable(rows, "lrrrr");
}

void printMetadata(const gguf::Metadata& metadata) {
    if (metadata.entries().empty()) return;
    Rows rows = {{}, {"Key", "Type", "Value"}};
    for (const auto& [key, value] : metadata.entries()) {
        rows.push_back({key, value.typeText(), value.preview(previewBytes)});
    }
    printTable(rows, "lll");
}

void printTensors(const gguf::File& file, const gguf::Structure& structure) {
    if (file.tensors().empty()) return;
    Rows rows = {{}, {"Tensor", "Type", "Shape", "Size", "Layer", "Role"}};
    for (size_t index = 0; index < file.tensors().size(); ++index) {
        const gguf::Tensor& tensor = file.tensors()[index];
        const gguf::Place& place = structure.places[index];
        rows.push_back({tensor.name, tensor.typeName, gguf::shapeText(tensor), formatBytes(tensor.bytes),
                        place.stack < 0 ? "" : std::to_string(place.layer), place.role,
                        tensor.problem.empty() ? "" : "unreadable"});
    }
    printTable(rows, "lllrrll");
}

void printHealth(const analysis::Health& health) {
    for (const analysis::Finding& finding : health.findings) {
        fmt::print("\n{}: {}\n  {}\n", analysis::severityName(finding.severity), finding.title,
                   printable(finding.text));
        if (!finding.advice.empty()) fmt::print("  {}\n", finding.advice);
        std::vector<std::string> names;
        names.reserve(finding.tensors.size());
        for (const analysis::AffectedTensor& tensor : finding.tensors) {
            names.push_back(tensor.detail.empty() ? tensor.name
                                                  : fmt::format("{} ({})", tensor.name, tensor.detail));
        }
        if (!names.empty()) fmt::print("  Tensors affected: {}.\n", printable(gguf::listNames(names)));
    }
    fmt::print("\nVerdict: {}\n", health.verdict.headline);
    if (!health.verdict.reason.empty()) fmt::print("  {}\n", printable(health.verdict.reason));
    if (!health.valuesChecked())
        fmt::print("The values were not read; the health command checks those too.\n");
}

class Inspect : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true}};
    }

    void run() override {
        const auto file = gguf::File::open(path_);
        // The checks load the tokenizer, which takes as long as all the rest.
        auto health = std::async(std::launch::async, [&] { return analysis::checkHeader(file); });
        const gguf::Structure structure = gguf::structureOf(*file);
        if (json) return printJson(fileJson(*file, structure, health));
        const gguf::Summary summary = gguf::summarize(*file, structure);
        printSummary(*file, summary);
        printShares("Type", summary.byType, summary.tensorBytes);
        printShares("Role", summary.byPart, summary.tensorBytes);
        printMetadata(file->metadata());
        printTensors(*file, structure);
        // Last, so that a long table cannot scroll it away.
        printHealth(health.get());
    }

private:
    std::string path_;
};

const Registration<Inspect> registration("inspect", "List a file's summary, metadata, tensors and problems");

}  // namespace
}  // namespace qs::cli
