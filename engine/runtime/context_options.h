#pragma once

namespace qs::runtime {

struct ContextOptions {
    int length = 0;  ///< Tokens; 0 takes the model's trained length, up to 8,192.
    int batch = 512;
    int threads = 0;  ///< 0 takes the usable cores.
    int sequences = 1;
    int outputs = 1;  ///< The most tokens of one batch whose results may be asked for.
};

}  // namespace qs::runtime
