#pragma once

#include "gguf/file.h"
#include "gguf/source.h"

namespace qs::gguf {

/// Tensors that cannot be read, for one cause.
struct Rejection {
    std::string cause;
    std::vector<std::string> tensors;
    bool truncation = false;

    /// As File::problems() words it.
    std::string problem() const;
};

/// One physical GGUF file. File joins one or more.
struct Shard : Source {
    bool bigEndian = false;
    Metadata metadata;
    std::vector<Tensor> tensors;
    uint64_t tableEnd = 0;
    uint64_t dataStart = 0;
    std::vector<std::string> problems;
    std::vector<Rejection> rejections;  ///< Each is among the problems too.
    bool isLegacyImatrix = false;       ///< Not GGUF at all, but shown as if it were.
};

/// The bytes of each of its shards, in order.
std::vector<Source> sourcesOf(const File& file);

/// "-00001-of-00003", for the index 0.
std::string shardMark(int64_t index, int64_t count);

/// The stamps of all its shards, a line each, for keying what is cached about a file.
std::string stampsOf(const File& file);

/// Reads the metadata and the tensor table as they are stored; throws if that cannot be done.
Shard readShard(Source source);

/// Gives each tensor its type and size, checks them against the offsets and the file, and notes problems.
void placeTensors(Shard& shard);

/// This shard and those that belong with it, in order. Adds what is wrong with the set to `problems`.
std::vector<Shard> readShardSet(Source source, std::vector<std::string>& problems);

}  // namespace qs::gguf
