#pragma once

// Plans to files; see docs/quantize.md.

#include "quantize/plan.h"

namespace qs::quantize {

struct Output {
    Plan plan;
    std::filesystem::path path;
};

struct Written {
    std::filesystem::path path;
    uint64_t bytes = 0;
    /// The RMS error over the source's RMS, in the tensors that may be quantized, from a sample of their
    /// rows.
    double weightError = 0;
};

/// "model-F16.gguf" and "Q4_K_M" give "model-Q4_K_M.gguf", in the same folder.
std::filesystem::path pathFor(const std::filesystem::path& model, std::string_view planName);

/// Writes all in one pass over `source`, from whose header the plans were made. A failure or a cancel leaves
/// none of them. `threads` is 0 for the usable cores. Progress is reported by one thread at a time.
std::vector<Written> writePlans(const gguf::File& source, const std::vector<Output>& outputs, int threads = 0,
                                const Progress& progress = {});

}  // namespace qs::quantize
