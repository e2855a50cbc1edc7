#include <algorithm>

#include "base/error.h"
#include "gguf/shard.h"

namespace qs::gguf {

std::shared_ptr<const File> File::mixedWith(const File& donor, const std::vector<std::string>& names) const {
    const std::shared_ptr<File> mix = draft();
    mix->sources_.clear();
    for (const File* part : {this, &donor}) {
        if (!part->problems().empty())
            throw Error("{} cannot be mixed. {}", part->fileName(), part->problems().front());
        if (part->bigEndian()) throw Error("{} is big-endian, so it cannot be mixed.", part->fileName());
        for (const auto& source :
             part->sources_.empty() ? std::vector{part->shared_from_this()} : part->sources_) {
            if (std::ranges::count(mix->sources_, source) == 0) mix->sources_.push_back(source);
        }
    }
    for (const std::string& name : names) {
        const Tensor* own = find(name);
        const Tensor* given = donor.find(name);
        if (!own || !given || own->shape != given->shape)
            throw Error("The tensor {} is not in both files with one shape, so it cannot be swapped.", name);
        Tensor& swapped = mix->tensors_[own - tensors_.data()] = *given;
        swapped.shard = mix->adopt(donor.shards_[given->shard]);
    }
    mix->indexTensors();
    return mix;
}

uint32_t File::adopt(const Shard& shard) {
    const size_t index = std::ranges::find(shards_, shard.mapping, &Shard::mapping) - shards_.begin();
    if (index == shards_.size()) shards_.push_back(shard);
    return static_cast<uint32_t>(index);
}

}  // namespace qs::gguf
