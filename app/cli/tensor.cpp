#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "analysis/block.h"
#include "analysis/npy_export.h"
#include "analysis/statistics.h"
#include "base/arithmetic.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "gguf/summary.h"

namespace qs::cli {
namespace {

using analysis::Histogram;
using analysis::Quantity;
using analysis::Statistics;
using Rows = std::vector<std::vector<std::string>>;

constexpr int binsOnScreen = 20;
constexpr uint64_t longestBar = 50;

const gguf::Tensor& findTensor(const gguf::File& file, const std::string& name) {
    if (const gguf::Tensor* tensor = file.find(name)) return *tensor;
    const std::string advice =
        file.problems().empty() ? message("The inspect command lists the names.") : file.problems().front();
    throw Error("{} has no tensor named \"{}\". {}", file.path().string(), name, advice);
}

void printFigures(const gguf::Tensor& tensor, const Statistics& statistics) {
    Rows rows = {{"Tensor", tensor.name},
                 {"Type", tensor.typeName},
                 {"Shape", gguf::shapeText(tensor)},
                 {"Values", std::to_string(tensor.elements())},
                 {"Size", formatBytes(tensor.bytes)}};
    if (statistics.finite > 0) {
        rows.push_back({"Min", figureText(statistics.min)});
        rows.push_back({"Max", figureText(statistics.max)});
        rows.push_back({"Mean", figureText(statistics.mean)});
        rows.push_back({"Std", figureText(statistics.deviation)});
        rows.push_back({"Kurtosis", figureText(statistics.kurtosis)});
    }
    rows.push_back({"Zeros", std::to_string(statistics.zeros)});
    rows.push_back({"NaN", std::to_string(statistics.nans)});
    rows.push_back({"Inf", std::to_string(statistics.infinities)});
    printTable(rows, "ll");
}

/// Rounded up, so that a single outlier shows.
std::string barOf(const Histogram& histogram, size_t bin) {
    const uint64_t fullest = *std::max_element(histogram.counts.begin(), histogram.counts.end());
    std::string bar(divideUp(histogram.counts[bin] * longestBar, std::max<uint64_t>(fullest, 1)), '#');
    return bar;
}

void printBins(const char* heading, const Histogram& histogram) {
    Rows rows = {{}, {heading, "To", "Count"}};
    for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
        rows.push_back({figureText(histogram.edge(bin)), figureText(histogram.edge(bin + 1)),
                        std::to_string(histogram.counts[bin]), barOf(histogram, bin)});
    }
    printTable(rows, "rrrl");
}

int lowestCode(const Histogram& codes) {
    return static_cast<int>(std::ceil(codes.range.low));
}

void printCodes(const Histogram& codes) {
    Rows rows = {{}, {"Code", "Count"}};
    for (int bin = 0; bin < std::ssize(codes.counts); ++bin) {
        if (codes.counts[bin] == 0) continue;
        rows.push_back(
            {std::to_string(lowestCode(codes) + bin), std::to_string(codes.counts[bin]), barOf(codes, bin)});
    }
    printTable(rows, "rrl");
}

void printBlock(const analysis::Block& block) {
    fmt::print("\nBlock {} of row {}: {:02x}\n", block.index, block.start.row, fmt::join(block.bytes, " "));
    Rows rows(block.values.size() + 1);
    const auto addColumn = [&](const char* heading, const auto& numbers) {
        if (numbers.empty()) return;
        rows[0].emplace_back(heading);
        for (size_t at = 0; at < block.values.size(); ++at) {
            rows[at + 1].push_back(fmt::format("{}", numbers[at * numbers.size() / block.values.size()]));
        }
    };
    std::vector<uint64_t> columns(block.values.size());
    std::iota(columns.begin(), columns.end(), block.start.column);
    addColumn("Column", columns);
    addColumn("Code", block.codes);
    addColumn("Scale", block.scales);
    addColumn("Offset", block.offsets);
    addColumn("Value", block.values);
    printTable(rows, "rrrrr");
}

struct Report {
    Statistics statistics;
    std::optional<Histogram> codes;
    std::optional<Histogram> scales;
    std::optional<analysis::Block> block;
};

Json reportJson(const gguf::Tensor& tensor, const Report& report) {
    Json result = statisticsJson(tensor, report.statistics);
    if (const auto& codes = report.codes) {
        result["codes"] = {{"lowest", lowestCode(*codes)}, {"histogram", codes->counts}};
    }
    if (const auto& scales = report.scales) {
        result["scales"] = {
            {"min", scales->range.low}, {"max", scales->range.high}, {"histogram", scales->counts}};
    }
    if (const auto& block = report.block) {
        result["block"] = {{"row", block->start.row},
                           {"column", block->start.column},
                           {"codes", block->codes},
                           {"scales", block->scales},
                           {"offsets", block->offsets},
                           {"values", block->values},
                           {"bytes", fmt::format("{:02x}", fmt::join(block->bytes, ""))}};
    }
    return result;
}

void printReport(const gguf::Tensor& tensor, const Report& report) {
    const Statistics& statistics = report.statistics;
    printFigures(tensor, statistics);
    if (statistics.min < statistics.max)
        printBins("From", {{statistics.min, statistics.max}, statistics.histogram});
    if (report.codes) printCodes(*report.codes);
    if (report.scales) printBins("Scales from", *report.scales);
    if (report.block) printBlock(*report.block);
}

class TensorCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true},
                {"NAME", &name_, "The tensor, as inspect lists it", true},
                {"--npy", &npyPath_, "Also write the values to this NumPy file"},
                {"--codes", &codes_, "Also count the stored codes"},
                {"--scales", &scales_, "Also give a histogram of the block scales"},
                {"--block", &blockAt_, "Also show the block that holds the weight at ROW,COLUMN"},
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
        if (!blockAt_.empty() && (blockAt_.size() != 2 || blockAt_[0] < 0 || blockAt_[1] < 0)) {
            throw UsageError("--block takes a row and a column, counted from 0, as in 12,512.");
        }
        const auto file = gguf::File::open(path_);
        const gguf::Tensor& tensor = findTensor(*file, name_);
        const Report report = measureAndExport(*file, tensor, bins, TerminalProgress().progress());
        warnOfProblems(*file);
        warnOfOddValues(tensor, report.statistics);
        if (json) return printJson(reportJson(tensor, report));
        printReport(tensor, report);
    }

private:
    Report measureAndExport(const gguf::File& file, const gguf::Tensor& tensor, int bins,
                            const Progress& progress) const {
        Report report;
        if (!blockAt_.empty()) {
            report.block = analysis::blockAt(file, tensor, {uint64_t(blockAt_[0]), uint64_t(blockAt_[1])});
        }
        if (codes_) report.codes = analysis::histogramOf(file, tensor, Quantity::Codes, bins, {}, progress);
        if (scales_)
            report.scales = analysis::histogramOf(file, tensor, Quantity::Scales, bins, {}, progress);
        if (npyPath_) analysis::exportNpy(file, tensor, *npyPath_, progress);
        report.statistics = analysis::tensorStatistics(file, tensor, bins, progress);
        return report;
    }

    std::string path_;
    std::string name_;
    std::optional<std::string> npyPath_;
    std::optional<int> bins_;
    bool codes_ = false;
    bool scales_ = false;
    std::vector<int> blockAt_;
};

const Registration<TensorCommand> registration("tensor",
                                               "Show one tensor's statistics, or export it for NumPy");

}  // namespace
}  // namespace qs::cli
