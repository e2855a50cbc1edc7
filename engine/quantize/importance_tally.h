#pragma once

#include "cpu/input_watcher.h"
#include "quantize/importance.h"

namespace qs::quantize {

/// Adds the squares of what it sees to a matrix. The sums do not depend on the number of threads.
class ImportanceTally : public cpu::InputWatcher {
public:
    /// Only the weights of `model` count, and so not an adapter's.
    ImportanceTally(const gguf::File& model, Importance& importance)
        : model_(model), importance_(importance) {}

    /// Throws if an input is not a finite number.
    void see(const graph::Weight& weight, int matrices, std::span<const Row> rows, Team& team) override;

private:
    const gguf::File& model_;
    Importance& importance_;
};

}  // namespace qs::quantize
