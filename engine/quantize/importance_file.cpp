// The legacy form opens as a gguf::File too, so one reader serves both.

#include <algorithm>
#include <cmath>

#include "gguf/shard.h"
#include "gguf/writer.h"
#include "quantize/importance.h"

namespace qs::quantize {
namespace {

using gguf::Value;

constexpr const char* countsSuffix = ".counts";
constexpr const char* datasetsKey = "imatrix.datasets";
constexpr const char* chunksKey = "imatrix.chunk_count";
constexpr const char* chunkTokensKey = "imatrix.chunk_size";
constexpr const char* modelKey = "quantscope.imatrix.model";

Error damaged(const gguf::File& file, const std::string& cause) {
    return Error("The importance matrix {} is damaged: {}. Download or make it again.", file.fileName(),
                 cause);
}

std::vector<float> valuesOf(const gguf::File& file, const gguf::Tensor& tensor) {
    std::vector<float> values(tensor.elements());
    file.decode(tensor, 0, values);
    if (!std::ranges::all_of(values, [](float value) { return value >= 0 && std::isfinite(value); }))
        throw damaged(file, message("{} has values that are negative, NaN or infinite", tensor.name));
    file.shard(tensor.shard).mapping->release(file.data(tensor));
    return values;
}

InputSums sumsOf(const gguf::File& file, const std::string& weight, const gguf::Tensor& squares) {
    const gguf::Tensor* counts = file.find(weight + countsSuffix);
    if (!counts) throw damaged(file, message("it has no counts for {}", weight));
    if (squares.elements() == 0 || counts->elements() == 0 || squares.elements() % counts->elements() != 0) {
        throw damaged(file, message("it has {} sums and {} counts for {}", squares.elements(),
                                    counts->elements(), weight));
    }
    InputSums sums = {valuesOf(file, squares), valuesOf(file, *counts)};
    // A legacy entry that counts no calls holds the means themselves.
    const float fewest = file.shard(0).isLegacyImatrix ? 1 : 0;
    for (float& count : sums.counts) count = std::max(std::round(count), fewest);
    return sums;
}

/// These keys only describe the matrix, so an odd one does not make it useless.
uint32_t countAt(const gguf::Metadata& metadata, const char* key) {
    const Value* value = metadata.find(key);
    if (!value || !value->holdsIntegers() || value->size() != 1) return 0;
    return static_cast<uint32_t>(std::clamp<double>(value->number(), 0, UINT32_MAX));
}

void addFloats(gguf::Writer& writer, std::string name, std::span<const float> values, uint64_t matrices) {
    writer.addTensor(std::move(name), {values.size() / matrices, matrices}, quant::Type::F32,
                     [values](const gguf::Writer::Sink& sink) {
                         sink({reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()});
                     });
}

}  // namespace

Importance readImportance(const gguf::File& file) {
    if (file.kind() != gguf::Kind::Imatrix) {
        throw Error("{} is not an importance matrix. Choose one, or calibrate a new one from the model.",
                    file.fileName());
    }
    if (!file.problems().empty())
        throw Error("The importance matrix {} cannot be used. {}", file.fileName(), file.problems().front());

    const gguf::Metadata& metadata = file.metadata();
    Importance importance = {.tensors = {},
                             .datasets = {},
                             .chunks = countAt(metadata, chunksKey),
                             .chunkTokens = countAt(metadata, chunkTokensKey),
                             .model = metadata.label(modelKey)};
    if (const Value* names = metadata.find(datasetsKey);
        names && names->elementType() == gguf::ValueType::String) {
        for (size_t index = 0; index < names->size(); ++index)
            importance.datasets.emplace_back(names->string(index));
    }
    for (const gguf::Tensor& tensor : file.tensors()) {
        if (!tensor.name.ends_with(squaresSuffix)) continue;
        const std::string weight = tensor.name.substr(0, tensor.name.rfind('.'));
        importance.tensors[weight] = sumsOf(file, weight, tensor);
    }
    if (importance.tensors.empty()) throw damaged(file, message("it holds no sums"));
    return importance;
}

Importance readImportance(const std::filesystem::path& path) {
    std::shared_ptr<const gguf::File> file;
    try {
        file = gguf::File::open(path);
    } catch (const Error& error) {
        throw Error("The importance matrix cannot be read. {}", error.what());
    }
    return readImportance(*file);
}

void writeImportance(const Importance& importance, const std::filesystem::path& path) {
    gguf::Metadata metadata;
    metadata.set("general.type", Value::scalar<std::string>("imatrix"));
    metadata.set(datasetsKey, Value::array(importance.datasets));
    metadata.set(chunksKey, Value::scalar(importance.chunks));
    metadata.set(chunkTokensKey, Value::scalar(importance.chunkTokens));
    if (!importance.model.empty()) metadata.set(modelKey, Value::scalar(importance.model));
    gguf::Writer writer(std::move(metadata));
    for (const auto& [weight, sums] : importance.tensors) {
        addFloats(writer, weight + squaresSuffix, sums.squares, sums.counts.size());
        addFloats(writer, weight + countsSuffix, sums.counts, sums.counts.size());
    }
    writer.write(path);
}

}  // namespace qs::quantize
