#pragma once

#include "runtime/speculation/drafter.h"

namespace qs::runtime {

/// Finds the longest earlier passage that ends as the text does, and guesses what followed it there.
class NgramDrafter : public Drafter {
public:
    bool isCostly() const override { return false; }
    std::optional<Guess> guess(Text text, size_t known) override;
};

}  // namespace qs::runtime
