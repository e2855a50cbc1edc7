#include <nlohmann/json.hpp>

#include "analysis/model_statistics.h"
#include "cli/command.h"
#include "cli/figures.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

void printRows(const std::vector<gguf::Tensor>& tensors, const analysis::ModelStatistics& all) {
    std::vector<std::vector<std::string>> rows = {
        {"Tensor", "Type", "Min", "Max", "Mean", "Std", "Kurtosis", "Zeros", "NaN", "Inf"}};
    for (size_t index = 0; index < tensors.size(); ++index) {
        const gguf::Tensor& tensor = tensors[index];
        if (!all[index]) {
            rows.push_back({tensor.name, tensor.typeName, "unreadable"});
            continue;
        }
        const analysis::Statistics& s = *all[index];
        rows.push_back({tensor.name, tensor.typeName, figureText(s.min), figureText(s.max),
                        figureText(s.mean), figureText(s.deviation), figureText(s.kurtosis),
                        std::to_string(s.zeros), std::to_string(s.nans), std::to_string(s.infinities)});
    }
    printTable(rows, "llrrrrrrrr");
}

class Stats : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true},
                {"--fresh", &fresh_, "Measure again, even if the figures are cached"}};
    }

    void run() override {
        const auto file = gguf::File::open(path_);
        const std::vector<gguf::Tensor>& tensors = file->tensors();
        const analysis::ModelStatistics all = analysis::measureModel(
            *file, fresh_ ? analysis::ModelStatistics(tensors.size()) : analysis::cachedStatistics(*file),
            TerminalProgress().progress());
        if (json) {
            Json result = {{"problems", file->problems()}, {"tensors", Json::array()}};
            for (size_t index = 0; index < tensors.size(); ++index) {
                result["tensors"].push_back(statisticsJson(tensors[index], all[index]));
            }
            printJson(result);
        } else {
            printRows(tensors, all);
        }
        // Last, so that a long table cannot scroll them away.
        std::fflush(stdout);
        warnOfProblems(*file);
        for (size_t index = 0; index < tensors.size(); ++index) {
            if (all[index]) warnOfOddValues(tensors[index], *all[index]);
        }
    }

private:
    std::string path_;
    bool fresh_ = false;
};

const Registration<Stats> registration("stats", "Measure every tensor");

}  // namespace
}  // namespace qs::cli
