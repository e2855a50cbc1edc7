#include "analysis/model_statistics.h"

#include "base/parallel.h"

namespace qs::analysis {
namespace {

/// Small tensors are measured side by side, as one alone would leave most cores idle.
constexpr uint64_t batchWeights = uint64_t{64} << 20;
constexpr size_t batchTensors = 256;

using Batch = std::vector<size_t>;

std::vector<Batch> batchesToDo(const std::vector<gguf::Tensor>& tensors, const ModelStatistics& known) {
    std::vector<Batch> batches;
    uint64_t weights = 0;
    for (size_t index = 0; index < tensors.size(); ++index) {
        if (known[index] || !tensors[index].problem.empty()) continue;
        weights += tensors[index].elements();
        if (batches.empty() || weights > batchWeights || batches.back().size() == batchTensors) {
            batches.emplace_back();
            weights = tensors[index].elements();
        }
        batches.back().push_back(index);
    }
    return batches;
}

}  // namespace

ModelStatistics measureModel(const gguf::File& file, ModelStatistics known, const Progress& progress,
                             const std::function<void(size_t, const Statistics&)>& onTensor) {
    const std::vector<gguf::Tensor>& tensors = file.tensors();
    const std::vector<Batch> batches = batchesToDo(tensors, known);
    if (batches.empty()) return known;

    size_t readable = 0;
    size_t measured = 0;
    uint64_t allBytes = 0;
    uint64_t measuredBytes = 0;
    const auto count = [&](size_t index) {
        ++measured;
        measuredBytes += tensors[index].bytes;
    };
    for (size_t index = 0; index < tensors.size(); ++index) {
        if (!tensors[index].problem.empty()) continue;
        ++readable;
        allBytes += tensors[index].bytes;
        if (known[index]) count(index);
    }

    try {
        for (const Batch& batch : batches) {
            progress.update(message("Statistics: {} of {} tensors", measured, readable), measuredBytes,
                            allBytes);
            parallelFor(batch.size(), [&](size_t at) {
                known[batch[at]] =
                    tensorStatistics(file, tensors[batch[at]], defaultBins, {{}, progress.stop});
            });
            for (const size_t index : batch) {
                count(index);
                if (onTensor) onTensor(index, *known[index]);
            }
        }
    } catch (const Cancelled&) {
        cacheStatistics(file, known);
        throw;
    }
    cacheStatistics(file, known);
    return known;
}

}  // namespace qs::analysis
