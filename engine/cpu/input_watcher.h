#pragma once

#include <span>

#include "base/team.h"
#include "graph/ops.h"

namespace qs::cpu {

/// Sees what weights are multiplied by, as calibration must.
class InputWatcher {
public:
    struct Row {
        const float* values;  ///< One for each of the weight's columns.
        int matrix;           ///< The expert; 0 in a plain weight.
    };

    virtual ~InputWatcher() = default;
    /// Called by the leader of `team`, once for all the weights that one tensor holds. The rows come in the
    /// order of their matrices.
    virtual void see(const graph::Weight& weight, int matrices, std::span<const Row> rows, Team& team) = 0;
};

}  // namespace qs::cpu
