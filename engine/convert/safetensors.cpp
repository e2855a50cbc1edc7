#include "convert/safetensors.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/error.h"
#include "base/json_field.h"
#include "convert/lfs_pointer.h"

namespace qs::convert {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t maxHeaderBytes = 100'000'000;  // The format's own limit.

std::string_view headerOf(const MappedFile& file) {
    const std::string_view text = file.text();
    const std::string name = file.path().string();
    refuseLfsPointer(text, file.path());
    uint64_t length = 0;
    if (text.size() > sizeof length) std::memcpy(&length, text.data(), sizeof length);
    if (length == 0 || length > maxHeaderBytes || text[sizeof length] != '{') {
        throw Error("{} is not a safetensors file. Download it again.", name);
    }
    if (length > text.size() - sizeof length) throw Error("{} is cut off. Download it again.", name);
    return text.substr(sizeof length, length);
}

const quant::TypeInfo* storedType(const std::string& name, const std::string& dtype) {
    if (dtype == "F32" || dtype == "F16" || dtype == "BF16") return quant::findType(dtype);
    throw Error(
        "The tensor {} is stored as {}, not as F32, F16 or BF16. If this checkpoint is quantized, convert "
        "the original model instead.",
        name, dtype);
}

SourceTensor readEntry(const std::string& name, const Field& entry, std::span<const uint8_t> section,
                       const std::shared_ptr<const MappedFile>& file) {
    const auto offsets = entry["data_offsets"].items();
    if (offsets.size() != 2) entry["data_offsets"].refuse();
    const uint64_t begin = offsets[0].integer(0, INT64_MAX);
    const uint64_t end = offsets[1].integer(begin, INT64_MAX);
    if (end > section.size()) {
        throw Error("{} is cut off: the tensor {} lies past its end. Download it again.",
                    file->path().string(), name);
    }
    SourceTensor tensor{
        name, {}, storedType(name, entry["dtype"].string()), section.subspan(begin, end - begin), file};
    uint64_t bytes = tensor.type->blockBytes;
    bool overflows = false;
    for (const Field& dimension : entry["shape"].items()) {
        tensor.shape.push_back(dimension.integer(0, INT64_MAX));
        overflows |= __builtin_mul_overflow(bytes, tensor.shape.back(), &bytes);
    }
    if (overflows || bytes != tensor.data.size()) {
        throw Error("{} is damaged: the shape of {} disagrees with its size. Download it again.",
                    file->path().string(), name);
    }
    return tensor;
}

void readShard(const fs::path& path, SourceTensors& tensors) {
    const auto file = std::make_shared<const MappedFile>(path);
    const std::string_view header = headerOf(*file);
    const auto section = file->bytes().subspan(sizeof(uint64_t) + header.size());
    std::vector<std::pair<const uint8_t*, const uint8_t*>> ranges;
    for (const auto& [name, entry] : Field::parse(header, path.filename().string()).members()) {
        if (name == "__metadata__") continue;
        const auto [added, isNew] = tensors.emplace(name, readEntry(name, entry, section, file));
        if (!isNew) throw Error("The tensor {} is in more than one shard. Download the model again.", name);
        const auto data = added->second.data;
        ranges.emplace_back(data.data(), data.data() + data.size());
    }
    std::ranges::sort(ranges);
    const auto overlap = [](const auto& first, const auto& next) { return first.second > next.first; };
    if (std::ranges::adjacent_find(ranges, overlap) != ranges.end()) {
        throw Error("{} is damaged: two tensors overlap. Download it again.", path.string());
    }
}

std::set<std::string> shardNames(const fs::path& folder) {
    std::error_code ignored;
    if (fs::exists(folder / "model.safetensors", ignored)) return {"model.safetensors"};
    const fs::path index = folder / "model.safetensors.index.json";
    if (!fs::exists(index, ignored)) {
        throw Error(
            "{} has neither model.safetensors nor model.safetensors.index.json. Download the model's "
            "safetensors weights; PyTorch .bin files cannot be converted.",
            folder.string());
    }
    std::set<std::string> names;
    for (const auto& [tensor, shard] : Field::load(index)["weight_map"].members()) {
        // Judged by name, not by target: in the Hugging Face cache every file is a link out of its folder.
        const std::string& name = shard.string();
        if (fs::path(name).has_parent_path() || !name.ends_with(".safetensors")) {
            throw Error("{} names {}, which is not a safetensors file in the same folder.", index.string(),
                        name);
        }
        names.insert(name);
    }
    return names;
}

}  // namespace

SourceTensors readSafetensors(const fs::path& folder) {
    SourceTensors tensors;
    for (const std::string& name : shardNames(folder)) readShard(folder / name, tensors);
    return tensors;
}

}  // namespace qs::convert
