#pragma once

namespace qs::ui {

/// Lets screen readers read a Transcript's text, which is painted and so in no widget.
void makeTranscriptsAccessible();

}  // namespace qs::ui
