#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <unordered_set>

#include "base/progress.h"
#include "gguf/metadata.h"
#include "quant/types.h"

namespace qs::gguf {

/// Writes a version 3 file. Tensor data is produced piece by piece, so memory stays bounded.
class Writer {
public:
    using Sink = std::function<void(std::span<const uint8_t> bytes)>;
    /// Passes a tensor's encoded bytes to the sink, in order, in as many pieces as it likes.
    using Producer = std::function<void(const Sink& sink)>;

    explicit Writer(Metadata metadata);

    void addTensor(std::string name, std::vector<uint64_t> shape, quant::Type type, Producer producer);
    uint64_t fileBytes() const;
    /// Checks for space, writes aside and renames.
    void write(const std::filesystem::path& path, const Progress& progress = {}) const;

private:
    struct Entry {
        std::string name;
        std::vector<uint64_t> shape;
        quant::Type type;
        Producer producer;
        uint64_t offset;
        uint64_t bytes;
    };

    /// Everything before the tensor data, padded.
    std::string header() const;

    Metadata metadata_;
    uint64_t alignment_;
    std::vector<Entry> entries_;
    std::unordered_set<std::string> names_;
    uint64_t dataBytes_ = 0;
};

}  // namespace qs::gguf
