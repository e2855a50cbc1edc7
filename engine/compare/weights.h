#pragma once

// How far the weights of one file are from those of another. For any architecture.

#include "analysis/statistics.h"

namespace qs::compare {

/// Of the places where both numbers are finite.
struct WeightError {
    uint64_t weights = 0;
    uint64_t nonFinite = 0;  ///< Places left out.
    double rmse = 0;
    double relative = 0;  ///< The RMSE over the reference's root mean square; infinite if only that is 0.
    double maxError = 0;
    double cosine = 1;  ///< 0 if just one of the two is all zeros.
};

struct TensorDiff {
    std::string name;
    std::string typeA;  ///< Empty if that file lacks the tensor.
    std::string typeB;
    std::optional<WeightError> error;
    std::string whyNot;  ///< Why there is no error.
};

struct WeightDiff {
    /// In the order of the reference's File::tensors(), followed by those that only the variant has.
    std::vector<TensorDiff> tensors;
    std::optional<WeightError> total;  ///< Over all that could be compared.
};

/// Runs on the background pool in bounded memory, and gives the same bits with any number of threads.
WeightDiff diffWeights(const gguf::File& reference, const gguf::File& variant, const Progress& progress = {});

struct DiffHistograms {
    analysis::Histogram reference;
    analysis::Histogram variant;     ///< Over the same range as the reference's.
    analysis::Histogram difference;  ///< Of variant - reference, over a range with 0 in the middle.
};

/// Throws with the reason if the tensor cannot be compared.
DiffHistograms diffHistograms(const gguf::File& reference, const gguf::File& variant, const std::string& name,
                              size_t bins = analysis::defaultBins, const Progress& progress = {});

}  // namespace qs::compare
