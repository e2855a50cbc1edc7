#include "quantize/importance_profile.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/arithmetic.h"
#include "gguf/layout.h"

namespace qs::quantize {
namespace {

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

std::optional<ImportanceProfile> profileOfWeight(const Importance& importance, const gguf::File&,
                                                 const gguf::Tensor& weight) {
    const InputSums* sums = importance.find(weight);
    if (!sums) return std::nullopt;
    return profileOf(*sums, gguf::rowLength(weight.shape));
}

/// The sums, counts and other tensors that a matrix has for one weight all stand for that weight.
std::optional<ImportanceProfile> profileOfEntry(const Importance& importance, const gguf::File& file,
                                                const gguf::Tensor& tensor) {
    const std::string weight = tensor.name.substr(0, tensor.name.rfind('.'));
    const gguf::Tensor* squares = file.find(weight + squaresSuffix);
    if (!squares || !importance.tensors.contains(weight)) return std::nullopt;
    return profileOf(importance.tensors.at(weight), gguf::rowLength(squares->shape));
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
    const auto profileFor = file.kind() == gguf::Kind::Imatrix ? profileOfEntry : profileOfWeight;
    std::vector<std::optional<ImportanceProfile>> profiles;
    profiles.reserve(file.tensors().size());
    for (const gguf::Tensor& tensor : file.tensors())
        profiles.push_back(profileFor(importance, file, tensor));
    return profiles;
}

}  // namespace qs::quantize
