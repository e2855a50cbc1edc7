#pragma once

#include <string>
#include <string_view>

namespace qs {

/// `text` as one cell that a spreadsheet keeps as text. An apostrophe goes before what would be read as a
/// formula, a number, a date or a truth value, and control characters become their pictures (a tab is
/// U+2409), so the result is valid UTF-8 that can go between tabs as it is.
std::string spreadsheetText(std::string_view text);

/// spreadsheetText(), in quotes where CSV needs them.
std::string csvText(std::string_view text);

}  // namespace qs
