#include "quantize/header.h"

namespace qs::quantize {

using gguf::Value;

gguf::Metadata metadataFor(const gguf::Metadata& source, const Recipe& recipe, const PlanOptions& options) {
    gguf::Metadata metadata = gguf::withoutSplitKeys(source);
    for (const auto& [key, value] : source.entries()) {
        if (key.starts_with("quantize.imatrix.") || key == "general.alignment") metadata.erase(key);
    }
    metadata.set("general.quantization_version", Value::scalar<uint32_t>(2));
    metadata.set("general.file_type", Value::scalar(recipe.fileType));
    if (!options.importance) return metadata;

    // Quants get published, and folders' names are private.
    const auto setName = [&](const char* key, const std::filesystem::path& path) {
        if (path.has_filename()) metadata.set(key, Value::scalar(path.filename().string()));
    };
    const Importance& importance = *options.importance;
    setName("quantize.imatrix.file", options.importancePath);
    if (!importance.datasets.empty()) setName("quantize.imatrix.dataset", importance.datasets.front());
    metadata.set("quantize.imatrix.entries_count", Value::scalar<uint32_t>(importance.tensors.size()));
    if (importance.chunks > 0)
        metadata.set("quantize.imatrix.chunks_count", Value::scalar(importance.chunks));
    return metadata;
}

gguf::Writer layoutOf(const Plan& plan) {
    gguf::Writer writer(plan.metadata);
    for (const PlannedTensor& tensor : plan.tensors)
        writer.addTensor(tensor.name, tensor.shape, tensor.type, {});
    return writer;
}

}  // namespace qs::quantize
