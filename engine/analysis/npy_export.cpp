#include "analysis/npy_export.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/npy.h"
#include "base/utf8.h"
#include "base/zip_archive.h"

namespace qs::analysis {
namespace {

constexpr uint64_t chunkWeights = uint64_t{1} << 18;
constexpr std::string_view npySuffix = ".npy";

/// NumPy's name for a type that is exported as stored; empty for those decoded to float32.
std::string keptDescr(const quant::TypeInfo& type) {
    using enum quant::Type;
    if (type.type == F64) return "<f8";
    const bool isInteger = type.type == I8 || type.type == I16 || type.type == I32 || type.type == I64;
    return isInteger ? fmt::format("<i{}", type.blockBytes) : "";
}

/// A tensor as the bytes of a .npy file, a piece at a time.
class NpyStream {
public:
    NpyStream(const gguf::File& file, const gguf::Tensor& tensor) : file_(file), tensor_(tensor) {
        tensor.throwIfUnreadable();
        const std::string descr = keptDescr(*tensor.type);
        decoded_ = descr.empty();
        header_ =
            npyHeader(decoded_ ? "<f4" : descr, std::vector(tensor.shape.rbegin(), tensor.shape.rend()));
    }

    uint64_t bytes() const {
        return header_.size() + (decoded_ ? tensor_.elements() * sizeof(float) : tensor_.bytes);
    }

    /// The piece lasts until the next call.
    std::string_view next() {
        if (!std::exchange(started_, true)) return header_;
        const uint64_t count = std::min(chunkWeights, tensor_.elements() - weightsDone_);
        const uint64_t first = std::exchange(weightsDone_, weightsDone_ + count);
        if (!decoded_) {
            stored_ = file_.copyBlocks(tensor_, first, count);
            return {reinterpret_cast<const char*>(stored_.data()), stored_.size()};
        }
        values_.resize(count);
        file_.decode(tensor_, first, values_);
        return {reinterpret_cast<const char*>(values_.data()), count * sizeof(float)};
    }

private:
    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    bool decoded_ = false;
    std::string header_;
    bool started_ = false;
    uint64_t weightsDone_ = 0;
    std::vector<float> values_;
    std::vector<uint8_t> stored_;
};

bool staysInFolder(const std::string& name) {
    const std::string path = '/' + name + '/';
    return std::ranges::none_of(std::array{"//", "/./", "/../"},
                                [&](const char* step) { return path.find(step) != std::string::npos; });
}

std::string safeKey(const std::string& name) {
    constexpr size_t longestKey = 65'000;  // A zip's limit, less room for the suffixes.
    std::string key;
    for (std::string_view rest = name; !rest.empty() && key.size() < longestKey;) {
        const Character character = firstCharacter(rest);
        const bool endsDrive = character.code == ':' && key.size() == 1;
        const bool safe = character.valid && character.code >= ' ' && character.code != '\\' && !endsDrive;
        key += safe ? rest.substr(0, character.length) : "_";
        rest.remove_prefix(character.length);
    }
    if (!staysInFolder(key)) std::ranges::replace(key, '/', '_');
    // Asked for "a.npy", NumPy would give the array "a".
    if (key.ends_with(npySuffix)) key += '_';
    return key;
}

std::string writingStage(const std::filesystem::path& output) {
    return message("Writing {}", output.filename().string());
}

}  // namespace

void exportNpy(const gguf::File& file, const gguf::Tensor& tensor, const std::filesystem::path& output,
               const Progress& progress) {
    NpyStream stream(file, tensor);
    file.refuseToOverwrite(output);
    const std::string stage = writingStage(output);
    OutputFile npy(output, stream.bytes());
    while (npy.written() < stream.bytes()) {
        npy.write(stream.next());
        progress.update(stage, npy.written(), stream.bytes());
    }
    npy.commit();
}

std::vector<std::string> npzKeys(const gguf::File& file, std::span<const int> tensors) {
    std::vector<std::string> keys;
    std::unordered_set<std::string> taken;
    std::vector<size_t> renamed;
    // Names that can stay go first, so that no other tensor's new key takes one of them.
    for (const int index : tensors) {
        const std::string& name = file.tensors().at(index).name;
        keys.push_back(safeKey(name));
        if (keys.back() != name || !taken.insert(name).second) renamed.push_back(keys.size() - 1);
    }
    std::unordered_map<std::string, int> repeats;
    for (const size_t position : renamed) {
        const std::string stem = keys[position];
        while (!taken.insert(keys[position]).second) {
            keys[position] = fmt::format("{}~{}", stem, ++repeats[stem] + 1);
        }
    }
    return keys;
}

void exportNpz(const gguf::File& file, std::span<const int> tensors, const std::filesystem::path& output,
               const Progress& progress) {
    if (tensors.empty()) throw Error("There are no tensors to export.");
    file.refuseToOverwrite(output);
    std::vector<ZipMember> members;
    uint64_t total = 0;
    for (std::string& key : npzKeys(file, tensors)) {
        const uint64_t bytes = NpyStream(file, file.tensors()[tensors[members.size()]]).bytes();
        members.push_back({std::move(key.append(npySuffix)), bytes});
        total += bytes;
    }

    const std::string stage = writingStage(output);
    OutputFile npz(output, total);
    std::optional<NpyStream> stream;
    size_t streaming = members.size();
    uint64_t done = 0;
    writeZip(npz, members, [&](size_t member) {
        if (std::exchange(streaming, member) != member) stream.emplace(file, file.tensors()[tensors[member]]);
        const std::string_view piece = stream->next();
        progress.update(stage, done += piece.size(), total);
        return piece;
    });
    npz.commit();
}

}  // namespace qs::analysis
