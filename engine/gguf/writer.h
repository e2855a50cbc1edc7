#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <unordered_set>

#include "base/progress.h"
#include "gguf/metadata.h"
#include "quant/types.h"

namespace qs {
class OutputFile;
}

namespace qs::gguf {

class File;
struct Tensor;

/// The metadata without the keys that make a file one shard of a set.
Metadata withoutSplitKeys(Metadata metadata);

/// Writes a version 3 file. Tensor data is produced piece by piece, so memory stays bounded.
class Writer {
public:
    using Sink = std::function<void(std::span<const uint8_t> bytes)>;
    /// Passes a tensor's encoded bytes to the sink, in order, in as many pieces as it likes.
    using Producer = std::function<void(const Sink& sink)>;

    explicit Writer(Metadata metadata);

    void addTensor(std::string name, std::vector<uint64_t> shape, quant::Type type, Producer producer);
    /// Adds a tensor as it is in `file`, which must outlive the writing. Throws if it is unreadable.
    void copyTensor(const File& file, const Tensor& tensor);

    /// Everything before the tensor data, padded. Each tensor is then padded to the alignment.
    std::string header() const;
    /// The size of the header before it is padded.
    uint64_t tableEnd() const { return unpaddedHeader().size(); }
    uint64_t alignment() const { return alignment_; }
    uint64_t fileBytes() const;
    /// The bytes that a tensor takes in the table.
    static uint64_t entryBytes(const Tensor& tensor);

    /// Checks for space, writes aside and renames.
    void write(const std::filesystem::path& path, const Progress& progress = {}) const;
    /// Into an empty file, which is left to be committed. `onStep` is told of bytes written, and may throw.
    void writeTo(OutputFile& file, const std::function<void(uint64_t bytes)>& onStep) const;

private:
    struct Entry {
        std::string name;
        std::vector<uint64_t> shape;
        quant::Type type;
        Producer producer;
        uint64_t offset;
        uint64_t bytes;
    };

    std::string unpaddedHeader() const;

    Metadata metadata_;
    uint64_t alignment_;
    std::vector<Entry> entries_;
    std::unordered_set<std::string> names_;
    uint64_t dataBytes_ = 0;
};

}  // namespace qs::gguf
