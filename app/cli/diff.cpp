#include <nlohmann/json.hpp>

#include "cli/compare_flags.h"
#include "cli/figures.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

Json histogramJson(const analysis::Histogram& histogram) {
    return {{"low", histogram.range.low},
            {"high", histogram.range.high},
            {"counts", histogram.counts},
            {"outside", histogram.outside}};
}

void printHistograms(const compare::DiffHistograms& all) {
    std::vector<std::vector<std::string>> rows = {{"From", "A", "B", "From", "B - A"}};
    for (size_t bin = 0; bin < all.reference.counts.size(); ++bin) {
        rows.push_back({figureText(all.reference.edge(bin)), std::to_string(all.reference.counts[bin]),
                        std::to_string(all.variant.counts[bin]), figureText(all.difference.edge(bin)),
                        std::to_string(all.difference.counts[bin])});
    }
    printTable(rows, "rrrrr");
}

class Diff : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"A", &first_, "The reference: a GGUF file, or any of its shards", true},
                {"B", &second_, "The file to compare with it", true},
                {"--tensor", &tensor_, "Give this tensor's histograms, and that of its difference"}};
    }

    void run() override {
        const compare::Variants both = {{gguf::File::open(first_)}, {gguf::File::open(second_)}};
        if (tensor_) {
            showHistograms(both, *tensor_);
        } else {
            showErrors(both);
        }
        std::fflush(stdout);
        for (const compare::Variant& variant : both) warnOfProblems(*variant.file);
    }

private:
    void showErrors(const compare::Variants& both) const {
        if (const std::string why = compare::obstaclesBetween(both[0], both[1]).weights; !why.empty())
            throw Error("{}", why);
        const std::vector<std::string> labels = compare::labelsOf(both);
        const compare::Section weights = compare::weightsSection(
            labels[1], compare::diffWeights(*both[0].file, *both[1].file, TerminalProgress().progress()));
        const compare::Section metadata = compare::metadataSection(both);
        if (json) {
            Json result = weights.data->at("weights").at(0);
            result.update(*metadata.data);
            return printJson(result);
        }
        if (!metadata.table.empty()) printSection(metadata);
        printSection(weights);
    }

    void showHistograms(const compare::Variants& both, const std::string& name) const {
        const compare::DiffHistograms all = compare::diffHistograms(
            *both[0].file, *both[1].file, name, analysis::defaultBins, TerminalProgress().progress());
        if (!json) return printHistograms(all);
        printJson({{"a", histogramJson(all.reference)},
                   {"b", histogramJson(all.variant)},
                   {"difference", histogramJson(all.difference)}});
    }

    std::string first_;
    std::string second_;
    std::optional<std::string> tensor_;
};

const Registration<Diff> registration("diff", "Compare two files' weights and metadata");

}  // namespace
}  // namespace qs::cli
