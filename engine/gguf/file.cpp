#include "gguf/file.h"

#include "base/error.h"
#include "gguf/diagnosis.h"
#include "gguf/layout.h"
#include "gguf/shard.h"

namespace qs::gguf {

uint64_t Tensor::elements() const {
    return countElements(shape).value_or(0);
}

void Tensor::throwIfUnreadable() const {
    if (!problem.empty()) throw Error("Cannot read the tensor {}. {}", name, problem);
}

std::shared_ptr<const File> File::open(const std::filesystem::path& path) {
    return std::shared_ptr<const File>(new File(path));
}

File::File(const std::filesystem::path& path) : path_(path) {
    Source source = openSource(path);
    fileName_ = source.fileName();
    shards_ = readShardSet(std::move(source), problems_);
    for (uint32_t index = 0; index < shards_.size(); ++index) {
        Shard& shard = shards_[index];
        placeTensors(shard);
        problems_.insert(problems_.end(), shard.problems.begin(), shard.problems.end());
        for (Tensor& tensor : std::exchange(shard.tensors, {})) {
            tensor.shard = index;
            tensors_.push_back(std::move(tensor));
        }
    }

    std::vector<std::string> repeated;
    for (const Tensor* tensor : indexTensors())
        repeated.push_back(fmt::format("{} ({})", tensor->name, shards_[tensor->shard].fileName()));
    if (!repeated.empty()) {
        problems_.push_back(
            message("Duplicate tensor names: {}. Download the model again.", listNames(repeated)));
    }
}

File::~File() = default;

std::vector<const Tensor*> File::indexTensors() {
    std::vector<const Tensor*> repeated;
    tensorsByName_.reserve(tensors_.size());
    for (const Tensor& tensor : tensors_) {
        if (!tensorsByName_.emplace(tensor.name, &tensor).second) repeated.push_back(&tensor);
    }
    return repeated;
}

std::shared_ptr<File> File::draft() const {
    std::shared_ptr<File> copy(new File(*this));
    copy->tensorsByName_.clear();
    return copy;
}

std::shared_ptr<const File> File::withMetadata(Metadata metadata) const {
    const std::shared_ptr<File> changed = draft();
    changed->shards_[0].metadata = std::move(metadata);
    changed->indexTensors();
    return changed;
}

std::vector<std::filesystem::path> File::shardPaths() const {
    std::vector<std::filesystem::path> paths;
    paths.reserve(shards_.size());
    for (const Shard& shard : shards_) paths.push_back(shard.mapping->path());
    return paths;
}

const Shard& File::shard(size_t index) const {
    return shards_.at(index);
}

std::vector<Source> sourcesOf(const File& file) {
    std::vector<Source> sources(file.shardPaths().size());
    for (size_t index = 0; index < sources.size(); ++index)
        sources[index] = static_cast<const Source&>(file.shard(index));
    return sources;
}

std::string stampsOf(const File& file) {
    std::string stamps;
    for (size_t index = 0, shards = file.shardPaths().size(); index < shards; ++index) {
        stamps += '\n' + file.shard(index).mapping->stamp();
    }
    if (!file.sources().empty()) {
        for (const Tensor& tensor : file.tensors()) stamps += fmt::format(" {}", tensor.shard);
    }
    return stamps;
}

uint64_t File::fileBytes() const {
    uint64_t total = 0;
    if (sources_.empty()) {
        for (const Shard& shard : shards_) total += shard.mapping->bytes().size();
        return total;
    }
    total = sources_.front()->fileBytes();
    for (const Tensor& tensor : tensors_) total += tensor.bytes - sources_.front()->find(tensor.name)->bytes;
    return total;
}

Kind File::kind() const {
    const std::string type = metadata().label("general.type");
    const std::string architecture = metadata().label("general.architecture");
    if (type == "imatrix" || (architecture.empty() && metadata().find("imatrix.chunk_count"))) {
        return Kind::Imatrix;
    }
    if (type == "adapter" || architecture == "controlvector" ||
        (!tensors_.empty() && tensors_[0].name.find(".lora_") != std::string::npos)) {
        return Kind::Adapter;
    }
    return type == "mmproj" || type == "projector" || architecture == "clip" ? Kind::Projector : Kind::Model;
}

bool File::bigEndian() const {
    return shards_[0].bigEndian;
}

const Metadata& File::metadata() const {
    return shards_[0].metadata;
}

const Tensor* File::find(std::string_view name) const {
    const auto found = tensorsByName_.find(name);
    return found == tensorsByName_.end() ? nullptr : found->second;
}

std::span<const uint8_t> File::data(const Tensor& tensor) const {
    tensor.throwIfUnreadable();
    if (tensor.bytes == 0) return {};
    const Shard& shard = shards_.at(tensor.shard);
    return shard.mapping->bytes().subspan(shard.dataStart + tensor.offset, tensor.bytes);
}

std::span<const uint8_t> File::blocks(const Tensor& tensor, uint64_t first, uint64_t count) const {
    const std::span<const uint8_t> all = data(tensor);
    const quant::TypeInfo& type = *tensor.type;
    const uint64_t elements = tensor.elements();
    if (first % type.blockSize != 0 || count % type.blockSize != 0 || first > elements ||
        count > elements - first) {
        throw Error("The tensor {} has no whole blocks for {} weights from {} on.", tensor.name, count,
                    first);
    }
    return all.subspan(type.bytesFor(first), type.bytesFor(count));
}

std::vector<uint8_t> File::copyBlocks(const Tensor& tensor, uint64_t first, uint64_t count) const {
    const std::span<const uint8_t> source = blocks(tensor, first, count);
    std::vector<uint8_t> copy(source.begin(), source.end());
    shards_[tensor.shard].mapping->throwIfChanged(source);
    if (bigEndian()) {
        for (size_t at = 0; at < copy.size(); at += tensor.type->blockBytes)
            tensor.type->swapBytes(&copy[at]);
    }
    return copy;
}

void File::decode(const Tensor& tensor, uint64_t first, std::span<float> out) const {
    const std::span<const uint8_t> source = blocks(tensor, first, out.size());
    if (bigEndian()) {
        tensor.type->decode(copyBlocks(tensor, first, out.size()).data(), out.data(), out.size());
    } else {
        tensor.type->decode(source.data(), out.data(), out.size());
        shards_[tensor.shard].mapping->throwIfChanged(source);
    }
}

void File::throwIfChanged() const {
    for (const Shard& shard : shards_) shard.mapping->throwIfChanged();
}

void File::refuseToOverwrite(const std::filesystem::path& output) const {
    for (const Shard& shard : shards_) shard.refuseToOverwrite(output);
}

}  // namespace qs::gguf
