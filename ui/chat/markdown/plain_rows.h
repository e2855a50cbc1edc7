#pragma once

#include <span>

#include "chat/markdown/rows.h"
#include "runtime/odds.h"

namespace qs::ui {

/// A row for each line, exactly as written.
Rows plainRows(const QString& text);

/// The same for a reply, with a span for each token and a sign for each line's end.
Rows oddsRows(std::string_view reply, std::span<const runtime::TokenOdds> odds);

}  // namespace qs::ui
