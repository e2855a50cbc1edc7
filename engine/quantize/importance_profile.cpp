#include "quantize/importance_profile.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/arithmetic.h"
#include "gguf/layout.h"

namespace qs::quantize {
namespace {

const InputSums* sumsFor(const Importance& importance, const gguf::File& file, const gguf::Tensor& tensor) {
    if (file.kind() != gguf::Kind::Imatrix) return importance.find(tensor);
    const auto entry = importance.tensors.find(std::string(weightOfSquares(tensor.name)));
    return entry == importance.tensors.end() ? nullptr : &entry->second;
}

ImportanceProfile profileOf(const InputSums& sums, size_t columns) {
    ImportanceProfile profile = {&sums, sums.squares.size() / columns};
    std::vector<double> totals(columns);
    double inputs = 0;
    for (size_t matrix = 0; matrix < profile.matrices; ++matrix) {
        inputs += profile.inputsOf(matrix);
        if (profile.inputsOf(matrix) == 0) ++profile.idleMatrices;
        for (size_t column = 0; column < columns; ++column)
            totals[column] += sums.squares[matrix * columns + column];
    }
    for (double& total : totals) total = inputs > 0 ? total / inputs : 0;
    profile.columns.assign(totals.begin(), totals.end());

    const double all = std::reduce(totals.begin(), totals.end());
    const auto topEnd = totals.begin() + divideUp<ptrdiff_t>(std::ssize(totals), 100);
    std::ranges::nth_element(totals, topEnd, std::greater());
    profile.mean = all / static_cast<double>(columns);
    profile.topShare = std::reduce(totals.begin(), topEnd) / all;
    return profile;
}

}  // namespace

double ImportanceProfile::inputsOf(size_t matrix) const {
    // The legacy form has one count for all.
    return sums->counts[matrix * sums->counts.size() / matrices];
}

std::vector<float> ImportanceProfile::columnsOf(size_t matrix) const {
    if (inputsOf(matrix) == 0) return {};
    std::vector<float> means(std::from_range,
                             std::span(sums->squares).subspan(matrix * columns.size(), columns.size()));
    for (float& value : means) value /= static_cast<float>(inputsOf(matrix));
    return means;
}

std::vector<std::optional<ImportanceProfile>> profilesOf(const Importance& importance,
                                                         const gguf::File& file) {
    std::vector<std::optional<ImportanceProfile>> profiles;
    profiles.reserve(file.tensors().size());
    for (const gguf::Tensor& tensor : file.tensors()) {
        const InputSums* sums = sumsFor(importance, file, tensor);
        profiles.push_back(sums ? std::optional(profileOf(*sums, gguf::rowLength(tensor.shape)))
                                : std::nullopt);
    }
    return profiles;
}

}  // namespace qs::quantize
