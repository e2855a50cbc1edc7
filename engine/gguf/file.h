#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "gguf/metadata.h"
#include "quant/types.h"

namespace qs::gguf {

enum class Kind { Model, Projector, Adapter, Imatrix };

struct Shard;

struct Tensor {
    std::string name;
    std::vector<uint64_t> shape;  ///< In file order: shape[0] is the contiguous row. Empty for a scalar.
    uint32_t typeId = 0;
    const quant::TypeInfo* type = nullptr;  ///< Null if we cannot decode it.
    std::string typeName;                   ///< Also for removed, fork-only and unknown types.
    uint64_t offset = 0;                    ///< From the start of its shard's data section, as stored.
    uint64_t bytes = 0;
    uint32_t shard = 0;   ///< An index into File::shardPaths().
    std::string problem;  ///< Why its values cannot be read; empty if they can.

    /// 0 for a shape too large to be real.
    uint64_t elements() const;
    /// 0 for a type that we cannot decode.
    double bitsPerWeight() const { return type ? type->bitsPerWeight() : 0; }
    void throwIfUnreadable() const;
};

/// A GGUF file, or a set of shards, over read-only mappings. Immutable, so threads may share it.
class File : public std::enable_shared_from_this<File> {
public:
    /// Succeeds whenever the tensor table can be read, and maps no tensor data into RAM. `path` may also be a
    /// package's manifest, or MANIFEST#NAME for one of its files; see docs/packages.md.
    static std::shared_ptr<const File> open(const std::filesystem::path& path);

    /// This file with the named tensors taken from `donor`, where they must have the same shapes. It copies
    /// no data: its shards are those of both. Its path and metadata are this file's.
    std::shared_ptr<const File> mixedWith(const File& donor, const std::vector<std::string>& names) const;
    /// This file as it would be with other metadata, over the same tensors.
    std::shared_ptr<const File> withMetadata(Metadata metadata) const;
    /// The files on disk that a mix is made of; empty for any other.
    const std::vector<std::shared_ptr<const File>>& sources() const { return sources_; }

    ~File();

    /// The path that was opened, which may be any shard, or a manifest.
    const std::filesystem::path& path() const { return path_; }
    /// Of the shard that was opened. In a package, the name that it had when it was packed.
    const std::string& fileName() const { return fileName_; }
    /// Each of these opens the file. In a package, they need not be files on the disk.
    std::vector<std::filesystem::path> shardPaths() const;
    /// By index into shardPaths(): the shard's bytes, and where its tensor table ends and its data starts.
    const Shard& shard(size_t index) const;
    /// For a mix, about what it would take if it were saved.
    uint64_t fileBytes() const;
    Kind kind() const;
    bool bigEndian() const;
    const Metadata& metadata() const;
    const std::vector<Tensor>& tensors() const { return tensors_; }
    const Tensor* find(std::string_view name) const;
    /// What is wrong with the file, in plain words. A file with problems can be explored but not run.
    const std::vector<std::string>& problems() const { return problems_; }

    /// The tensor's bytes in the mapping; throws its problem if it has one.
    std::span<const uint8_t> data(const Tensor& tensor) const;
    /// Decodes out.size() weights from `first` on, both multiples of the block size, in either byte order.
    void decode(const Tensor& tensor, uint64_t first, std::span<float> out) const;
    /// Like decode(), but gives the blocks of `count` weights still encoded, in little-endian order.
    std::vector<uint8_t> copyBlocks(const Tensor& tensor, uint64_t first, uint64_t count) const;
    /// Throws if a shard was shortened or rewritten since it was opened.
    void throwIfChanged() const;
    /// Throws if `output` is one of the shards or part of their package, under any name or link.
    void refuseToOverwrite(const std::filesystem::path& output) const;

private:
    File(const File&) = default;
    explicit File(const std::filesystem::path& path);
    /// A copy whose tensors can be changed, until indexTensors() is called.
    std::shared_ptr<File> draft() const;
    /// Returns those whose name is taken by an earlier one.
    std::vector<const Tensor*> indexTensors();
    /// The index of that shard among ours, where it is added if it is not yet.
    uint32_t adopt(const Shard& shard);
    std::span<const uint8_t> blocks(const Tensor& tensor, uint64_t first, uint64_t count) const;

    std::filesystem::path path_;
    std::string fileName_;
    std::vector<Shard> shards_;
    std::vector<Tensor> tensors_;
    std::unordered_map<std::string_view, const Tensor*> tensorsByName_;
    std::vector<std::string> problems_;
    std::vector<std::shared_ptr<const File>> sources_;
};

}  // namespace qs::gguf
