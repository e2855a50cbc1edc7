#pragma once

#include "integrity/checksums.h"

/// A pin ties a file's paths to its SHA-256. All of these throw if the store of pins cannot be used.
namespace qs::integrity {

struct PinStatus {
    enum class State : uint8_t {
        NotPinned,
        Unchanged,
        Touched,  ///< Only hashing can tell whether it has changed.
        Changed
    };
    State state = State::NotPinned;
    std::string text = {};  ///< For people.
};

/// Reads no more of the file than opening did.
PinStatus pinStatus(const gguf::File& file);

/// Compares fresh checksums with the pin, and notes them, so that the file need not be hashed again.
PinStatus checkPin(const gguf::File& file, const Checksums& checksums);

/// Throws if the file is pinned and has changed. Hashes only the shards that were touched since the last
/// time.
void throwIfPinBroken(const gguf::File& file, const Progress& progress = {});

/// Replaces any earlier pin. Refuses a set that lacks shards, and checksums that are out of date.
void pin(const gguf::File& file, const Checksums& checksums);

/// Takes the paths of a file's shards, which need not exist any more. False if it was not pinned.
bool unpin(std::span<const std::filesystem::path> shards);

}  // namespace qs::integrity
