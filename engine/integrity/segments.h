#pragma once

#include "base/steps.h"
#include "gguf/source.h"
#include "integrity/checksums.h"

namespace qs::integrity {

/// Takes the bytes of a file in order, on any thread but one at a time.
using SegmentSink = std::function<void(size_t segment, std::span<const uint8_t> piece)>;

/// `layout` with the SHA-256 that `mapping` has, whole and in each segment. Reads it once, for `sink` too.
gguf::PackedFile hashSegments(const MappedFile& mapping, gguf::PackedFile layout, const OnStep& onStep,
                              const SegmentSink& sink = {});

/// Reads a packed file, and throws an Error that names the segments that are not as the manifest says.
void verifySegments(const gguf::Source& source, const OnStep& onStep, const SegmentSink& sink = {});

/// The same for all of these that are packed, with one Error for them all.
void verifySegments(std::span<const gguf::Source> sources, const Progress& progress);

/// Like computeChecksums(), but for a manifest it also checks the package's other files.
Checksums verifyWithCompanions(const gguf::File& file, const Progress& progress = {});

}  // namespace qs::integrity
