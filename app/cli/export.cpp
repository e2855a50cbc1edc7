#include <nlohmann/json.hpp>
#include <set>

#include "analysis/model_statistics.h"
#include "analysis/npy_export.h"
#include "analysis/table_export.h"
#include "base/system.h"
#include "cli/command.h"
#include "cli/figures.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

/// In the file's order. A pattern that is exactly some tensor's name is no glob.
std::vector<int> chooseTensors(const gguf::File& file, const std::vector<std::string>& patterns) {
    const std::vector<gguf::Tensor>& tensors = file.tensors();
    std::vector<bool> wanted(tensors.size(), patterns.empty());
    for (const std::string& pattern : patterns) {
        const bool exact = file.find(pattern) != nullptr;
        bool found = false;
        for (size_t index = 0; index < tensors.size(); ++index) {
            const std::string& name = tensors[index].name;
            if (exact ? name == pattern : matchesGlob(name, pattern)) wanted[index] = found = true;
        }
        if (!found) {
            throw Error("No tensor in {} matches \"{}\". The inspect command lists the names.",
                        file.path().string(), pattern);
        }
    }
    std::vector<int> chosen;
    for (int index = 0; index < std::ssize(tensors); ++index) {
        if (wanted[index]) chosen.push_back(index);
    }
    return chosen;
}

analysis::ModelStatistics measure(const gguf::File& file, std::span<const int> chosen,
                                  const Progress& progress) {
    analysis::ModelStatistics known = analysis::cachedStatistics(file);
    if (chosen.size() == file.tensors().size())
        return analysis::measureModel(file, std::move(known), progress);
    for (const int index : chosen) {
        const gguf::Tensor& tensor = file.tensors()[index];
        if (known[index] || !tensor.problem.empty()) continue;
        known[index] = analysis::tensorStatistics(file, tensor, analysis::defaultBins, progress);
    }
    return known;
}

class ExportCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {
            {"FILE", &path_, "A GGUF file, or any of its shards", true},
            {"TENSOR", &patterns_, "Names, or globs such as 'blk.0.*', for --npz and --csv (default: all)"},
            {"--npz", &npz_, "Write the tensors' values to this NumPy archive"},
            {"--csv", &csv_, "Write a table of the tensors and their statistics to this file"},
            {"--metadata", &metadata_, "Write the metadata to this JSON file"},
            {"--no-stats", &withoutStatistics_, "Leave the table's statistics empty, and read no weights"}};
    }

    void run() override {
        const std::vector<std::string> outputs = checkedOutputs();
        const auto file = gguf::File::open(path_);
        for (const std::string& output : outputs) file->refuseToOverwrite(output);
        warnOfProblems(*file);
        const std::vector<int> chosen = chooseTensors(*file, patterns_);
        write(*file, chosen);

        Json tensors = Json::array();
        const std::vector<std::string> keys = analysis::npzKeys(*file, chosen);
        for (size_t position = 0; position < chosen.size(); ++position) {
            const std::string& name = file->tensors()[chosen[position]].name;
            tensors.push_back({{"name", name}, {"key", keys[position]}});
            if (!npz_ || keys[position] == name) continue;
            fmt::print(stderr, "The tensor \"{}\" has the key \"{}\" in the archive.\n", printable(name),
                       printable(keys[position]));
        }
        if (json) return printJson({{"paths", outputs}, {"tensors", std::move(tensors)}});
        for (const std::string& output : outputs) fmt::print("Wrote {}\n", printable(output));
    }

private:
    std::vector<std::string> checkedOutputs() const {
        std::vector<std::string> outputs;
        std::set<std::filesystem::path> places;
        for (const auto& output : {npz_, csv_, metadata_}) {
            if (!output) continue;
            if (output->empty()) throw UsageError("--npz, --csv and --metadata each need a file name.");
            if (!places.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*output)))
                     .second) {
                throw UsageError("{} is named for two outputs. Give each its own file.", *output);
            }
            outputs.push_back(*output);
        }
        if (outputs.empty()) throw UsageError("Say what to write, with --npz, --csv or --metadata.");
        if (!patterns_.empty() && !npz_ && !csv_) throw UsageError("Tensor names go with --npz or --csv.");
        return outputs;
    }

    void write(const gguf::File& file, std::span<const int> chosen) const {
        const TerminalProgress terminal;
        const Progress& progress = terminal.progress();
        if (npz_) analysis::exportNpz(file, chosen, *npz_, progress);
        if (csv_) {
            const auto statistics =
                withoutStatistics_ ? analysis::ModelStatistics() : measure(file, chosen, progress);
            analysis::exportTable(file, statistics, chosen, *csv_, progress);
        }
        if (metadata_) analysis::exportMetadata(file, *metadata_, progress);
    }

    std::string path_;
    std::vector<std::string> patterns_;
    std::optional<std::string> npz_;
    std::optional<std::string> csv_;
    std::optional<std::string> metadata_;
    bool withoutStatistics_ = false;
};

const Registration<ExportCommand> registration(
    "export", "Write tensors as .npz, their table as CSV, or metadata as JSON");

}  // namespace
}  // namespace qs::cli
