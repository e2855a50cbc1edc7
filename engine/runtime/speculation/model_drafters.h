#pragma once

#include "base/progress.h"
#include "runtime/speculation/draft_source.h"
#include "runtime/speculation/drafter.h"

namespace qs::runtime {

/// Loads the source beside a model that runs with these options. Its guesses are below `vocabulary`.
std::unique_ptr<Drafter> loadDrafter(const DraftSource& source, const ContextOptions& served, int vocabulary,
                                     const Progress& progress);

}  // namespace qs::runtime
