#pragma once

// Makes an importance matrix by running a model over a text; see docs/importance.md.

#include "compare/sample_text.h"
#include "quantize/importance.h"
#include "runtime/context_options.h"

namespace qs::quantize {

struct CalibrationSettings {
    int chunkTokens = 512;  ///< Each chunk is read from an empty cache.
    int firstChunk = 0;
    int chunks = 0;  ///< The most to read; 0 for all.
    /// Its length and its GPU options are not used: calibration runs on the CPU.
    runtime::ContextOptions context = {};
    std::string preTokenizer = {};  ///< In place of the file's.
    /// For the hidden states of the chunks that go through a layer together.
    uint64_t stateBytes = 256 << 20;
};

struct Calibration {
    Importance importance;
    /// By layer, the experts that no token was sent to.
    std::map<int, std::vector<int>> idleExperts;
    /// What the user must be told, those experts included.
    std::vector<std::string> notices;
    int threads = 0;
};

/// Covers the matrices of every layer, and the output matrix, which is the embedding where the two are tied.
/// Progress is in tokens. Throws if the text is shorter than a chunk.
Calibration calibrate(const std::shared_ptr<const gguf::File>& file, const compare::SampleText& text,
                      const CalibrationSettings& settings = {}, const Progress& progress = {});

}  // namespace qs::quantize
