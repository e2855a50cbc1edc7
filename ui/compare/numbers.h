#pragma once

// How the Compare page writes its numbers.

#include <QString>

#include "compare/quality.h"
#include "runtime/budget.h"

namespace qs::ui {

/// With a fixed number of decimals and a true minus sign.
QString decimalText(double value, int decimals);
/// "0.0313 ± 0.0022", to the second digit of the error.
QString estimateText(const compare::Estimate& estimate);
/// "91.9 %", for a share from 0 to 1.
QString shareText(double share);
/// "+ 66.0 MiB".
QString addedBytesText(int64_t bytes);
/// "8k" for 8,192 tokens, or else the whole number.
QString contextText(int tokens);
/// The RAM that a model takes, how many of its layers fit on the GPU, or that it does not fit.
QString fitText(const runtime::Budget& budget);

}  // namespace qs::ui
