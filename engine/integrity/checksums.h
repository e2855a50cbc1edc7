#pragma once

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::integrity {

struct Checksum {
    std::string fileName;
    uint64_t bytes = 0;
    std::string sha256;  ///< 64 lower-case hex digits.
    std::string stamp;   ///< The state of the file that was hashed; see MappedFile::stamp().
};

/// In the order of File::shardPaths().
using Checksums = std::vector<Checksum>;

/// Hashes the open shards in parallel. One that `known` has, in its place and in its present state, is not
/// read again.
Checksums computeChecksums(const gguf::File& file, const Progress& progress = {},
                           const Checksums& known = {});

/// Like computeChecksums(), but reads nothing: where `known` does not help, `sha256` is empty.
Checksums knownChecksums(const gguf::File& file, const Checksums& known);

/// How many shards of its set the file lacks.
size_t missingShards(const gguf::File& file);

/// As sha256sum prints them.
std::string checksumLines(const Checksums& checksums);

}  // namespace qs::integrity
