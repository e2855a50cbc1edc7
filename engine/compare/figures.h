#pragma once

// From the scores of tokens to the figures that are shown.

#include "compare/scoring.h"

namespace qs::compare {

using ScoreSpan = std::span<const TokenScore>;

/// Whether every score is a number.
bool areFinite(ScoreSpan scores);

/// These need at least one score.
Estimate meanLoss(ScoreSpan scores);
Quality qualityOf(ScoreSpan scores);
/// The mean of a's loss minus b's. Neighbouring tokens go wrong together, so its error is the larger of that
/// over tokens and that over runs of them.
Estimate pairedLoss(ScoreSpan a, ScoreSpan b);

}  // namespace qs::compare
