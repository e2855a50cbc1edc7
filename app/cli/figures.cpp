#include "cli/figures.h"

#include <nlohmann/json.hpp>

#include "cli/terminal.h"

namespace qs::cli {

std::string figureText(double value) {
    return std::isnan(value) ? "-" : fmt::format("{:.6g}", value);
}

Json statisticsJson(const gguf::Tensor& tensor, const std::optional<analysis::Statistics>& statistics) {
    Json entry = {{"name", tensor.name}, {"type", tensor.typeName}, {"shape", tensor.shape}};
    if (!statistics) {
        entry["problem"] = tensor.problem;
        return entry;
    }
    entry.update({{"min", statistics->min},
                  {"max", statistics->max},
                  {"mean", statistics->mean},
                  {"std", statistics->deviation},
                  {"kurtosis", statistics->kurtosis},
                  {"zeros", statistics->zeros},
                  {"nan", statistics->nans},
                  {"inf", statistics->infinities},
                  {"histogram", statistics->histogram}});
    return entry;
}

void warnOfProblems(const gguf::File& file) {
    for (const std::string& problem : file.problems())
        fmt::print(stderr, "Warning: {}\n", printable(problem));
}

void warnOfOddValues(const gguf::Tensor& tensor, const analysis::Statistics& statistics) {
    if (statistics.nans + statistics.infinities > 0) {
        fmt::print(stderr, "Warning: {} holds {} NaN and {} Inf, which the other figures leave out.\n",
                   printable(tensor.name), statistics.nans, statistics.infinities);
    } else if (statistics.finite > 0 && statistics.zeros == statistics.finite) {
        fmt::print(stderr, "Warning: {} is all zeros.\n", printable(tensor.name));
    }
}

}  // namespace qs::cli
