#include "compare/mix.h"

#include "gguf/writer.h"

namespace qs::compare {
namespace {

constexpr size_t pieceBytes = 8 << 20;

gguf::Metadata metadataOf(const gguf::File& mix) {
    gguf::Metadata metadata;
    for (const auto& [key, value] : mix.metadata().entries()) {
        if (!key.starts_with("split.")) metadata.set(key, value);
    }
    std::vector<std::string> names;
    for (const auto& source : mix.sources()) names.push_back(source->path().filename().string());
    if (!names.empty()) metadata.set("quantscope.mix.sources", gguf::Value::array(names));
    return metadata;
}

}  // namespace

Variant mixOf(const Variant& variant, const gguf::File& donor, const std::vector<Repair>& repairs) {
    std::vector<std::string> names;
    for (const Repair& repair : repairs)
        names.insert(names.end(), repair.tensors.begin(), repair.tensors.end());
    return {variant.file->mixedWith(donor, names), variant.cache};
}

std::vector<Repair> repairsWithin(const std::vector<Repair>& repairs, uint64_t bytes) {
    std::vector<Repair> chosen;
    int64_t added = 0;
    for (const Repair& repair : repairs) {
        if (std::cmp_greater(added + repair.addedBytes, bytes)) continue;
        added += repair.addedBytes;
        chosen.push_back(repair);
    }
    return chosen;
}

void saveMix(const gguf::File& mix, const std::filesystem::path& path, const Progress& progress) {
    mix.refuseToOverwrite(path);
    for (const auto& source : mix.sources()) source->refuseToOverwrite(path);
    if (mix.bigEndian()) throw Error("{} is big-endian, so it cannot be saved.", mix.path().string());
    gguf::Writer writer(metadataOf(mix));
    for (const gguf::Tensor& tensor : mix.tensors()) {
        const std::span<const uint8_t> bytes = mix.data(tensor);
        writer.addTensor(tensor.name, tensor.shape, tensor.type->type,
                         [&mix, bytes](const gguf::Writer::Sink& sink) {
                             for (size_t at = 0; at < bytes.size(); at += pieceBytes)
                                 sink(bytes.subspan(at, std::min(pieceBytes, bytes.size() - at)));
                             mix.throwIfChanged();
                         });
    }
    writer.write(path, progress);
}

}  // namespace qs::compare
