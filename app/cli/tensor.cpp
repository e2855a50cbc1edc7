#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/npy_export.h"
#include "analysis/statistics.h"
#include "base/arithmetic.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/summary.h"

namespace qs::cli {
namespace {

using analysis::Statistics;

constexpr int binsOnScreen = 20;
constexpr uint64_t longestBar = 50;

std::string numberText(double value) {
    return fmt::format("{:.6g}", value);
}

const gguf::Tensor& findTensor(const gguf::File& file, const std::string& name) {
    if (const gguf::Tensor* tensor = file.find(name)) return *tensor;
    const std::string advice =
        file.problems().empty() ? message("The inspect command lists the names.") : file.problems().front();
    throw Error("{} has no tensor named \"{}\". {}", file.path().string(), name, advice);
}

Json statisticsJson(const gguf::Tensor& tensor, const Statistics& statistics) {
    return {{"name", tensor.name},
            {"type", tensor.typeName},
            {"shape", tensor.shape},
            {"min", statistics.min},
            {"max", statistics.max},
            {"mean", statistics.mean},
            {"std", statistics.deviation},
            {"zeros", statistics.zeros},
            {"nan", statistics.nans},
            {"inf", statistics.infinities},
            {"histogram", statistics.histogram}};
}

void printFigures(const gguf::Tensor& tensor, const Statistics& statistics) {
    std::vector<std::vector<std::string>> rows = {{"Tensor", tensor.name},
                                                  {"Type", tensor.typeName},
                                                  {"Shape", gguf::shapeText(tensor)},
                                                  {"Values", std::to_string(tensor.elements())},
                                                  {"Size", formatBytes(tensor.bytes)}};
    if (statistics.finite > 0) {
        rows.push_back({"Min", numberText(statistics.min)});
        rows.push_back({"Max", numberText(statistics.max)});
        rows.push_back({"Mean", numberText(statistics.mean)});
        rows.push_back({"Std", numberText(statistics.deviation)});
    }
    rows.push_back({"Zeros", std::to_string(statistics.zeros)});
    rows.push_back({"NaN", std::to_string(statistics.nans)});
    rows.push_back({"Inf", std::to_string(statistics.infinities)});
    printTable(rows, "ll");
}

void printHistogram(const Statistics& statistics) {
    const std::vector<uint64_t>& counts = statistics.histogram;
    const uint64_t fullest = *std::max_element(counts.begin(), counts.end());
    const auto edge = [&](size_t bin) {
        return numberText(
            std::lerp(statistics.min, statistics.max, static_cast<double>(bin) / counts.size()));
    };
    std::vector<std::vector<std::string>> rows = {{}, {"From", "To", "Count"}};
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        // Rounded up, so that a single outlier shows.
        const std::string bar(divideUp(counts[bin] * longestBar, fullest), '#');
        rows.push_back({edge(bin), edge(bin + 1), std::to_string(counts[bin]), bar});
    }
    printTable(rows, "rrrl");
}

void warnOfOddValues(const gguf::Tensor& tensor, const Statistics& statistics) {
    if (statistics.nans + statistics.infinities > 0) {
        fmt::print(stderr, "Warning: {} holds {} NaN and {} Inf, which the other figures leave out.\n",
                   printable(tensor.name), statistics.nans, statistics.infinities);
    } else if (statistics.finite > 0 && statistics.zeros == statistics.finite) {
        fmt::print(stderr, "Warning: {} is all zeros.\n", printable(tensor.name));
    }
}

class TensorCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true},
                {"NAME", &name_, "The tensor, as inspect lists it", true},
                {"--npy", &npyPath_, "Also write the values to this NumPy file"},
                {"--bins", &bins_,
                 fmt::format("Histogram bins (default {}, or {} with --json)", binsOnScreen,
                             analysis::defaultBins)}};
    }

    void run() override {
        const int bins = bins_.value_or(json ? analysis::defaultBins : binsOnScreen);
        if (bins < 1 || std::cmp_greater(bins, analysis::maxBins)) {
            throw UsageError("--bins must be from 1 to {}.", analysis::maxBins);
        }
        if (npyPath_ && npyPath_->empty()) throw UsageError("--npy needs a file name.");
        const auto file = gguf::File::open(path_);
        const gguf::Tensor& tensor = findTensor(*file, name_);
        const Statistics statistics = exportAndMeasure(*file, tensor, bins);
        for (const std::string& problem : file->problems())
            fmt::print(stderr, "Warning: {}\n", printable(problem));
        warnOfOddValues(tensor, statistics);
        if (json) return printJson(statisticsJson(tensor, statistics));
        printFigures(tensor, statistics);
        if (statistics.min < statistics.max) printHistogram(statistics);
    }

private:
    Statistics exportAndMeasure(const gguf::File& file, const gguf::Tensor& tensor, int bins) const {
        const TerminalProgress terminal;
        if (npyPath_) analysis::exportNpy(file, tensor, *npyPath_, terminal.progress());
        return analysis::tensorStatistics(file, tensor, bins, terminal.progress());
    }

    std::string path_;
    std::string name_;
    std::optional<std::string> npyPath_;
    std::optional<int> bins_;
};

const Registration<TensorCommand> registration("tensor",
                                               "Show one tensor's statistics, or export it for NumPy");

}  // namespace
}  // namespace qs::cli
