#pragma once

#include "runtime/model.h"

namespace qs::runtime {

/// What runs on the CPU, beside a model, to guess its next tokens.
struct DraftSource {
    std::shared_ptr<const Model> model;
    models::LayerRange range;

    /// For its context, given those of the model that it serves.
    ContextOptions optionsBeside(const ContextOptions& served) const;
};

/// Empty if the drafting needs no model. Throws an Error that says why a draft model cannot be used.
std::optional<DraftSource> draftSourceFor(const std::shared_ptr<const Model>& served,
                                          const Drafting& drafting);

}  // namespace qs::runtime
