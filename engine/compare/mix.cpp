#include "compare/mix.h"

#include "gguf/writer.h"

namespace qs::compare {
namespace {

gguf::Metadata metadataOf(const gguf::File& mix) {
    gguf::Metadata metadata = gguf::withoutSplitKeys(mix.metadata());
    std::vector<std::string> names;
    for (const auto& source : mix.sources()) names.push_back(source->fileName());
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
    for (const gguf::Tensor& tensor : mix.tensors()) writer.copyTensor(mix, tensor);
    writer.write(path, progress);
}

}  // namespace qs::compare
