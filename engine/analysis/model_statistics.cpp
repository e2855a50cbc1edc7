#include "analysis/model_statistics.h"

namespace qs::analysis {

ModelStatistics cachedStatistics(const gguf::File& file) {
    return ModelStatistics(file.tensors().size());
}

ModelStatistics measureModel(const gguf::File& file, ModelStatistics known, const Progress& progress,
                             const std::function<void(size_t, const Statistics&)>& onTensor) {
    for (size_t index = 0; index < known.size(); ++index) {
        const gguf::Tensor& tensor = file.tensors()[index];
        if (known[index] || !tensor.problem.empty()) continue;
        progress.update(message("Statistics: {} of {} tensors", index, known.size()), index, known.size());
        known[index] = tensorStatistics(file, tensor, defaultBins, {{}, progress.stop});
        if (onTensor) onTensor(index, *known[index]);
    }
    return known;
}

}  // namespace qs::analysis
