#pragma once

#include <optional>
#include <string>

#include "chat/markdown/rows.h"

namespace qs::ui {

/// A place from which Markdown can be parsed on without what came before, whatever is added to it.
struct Restart {
    size_t offset = 0;
    size_t row = 0;            ///< The first that comes from there.
    std::string context = {};  ///< The fence or the table head that it is under, which parses as one row.
    std::optional<unsigned> number = {};  ///< Of the list item that it begins.
    int kept = 0;  ///< Within a long paragraph: the characters of the row that come before.
};

struct ParsedMarkdown {
    Rows rows;     ///< From the restart that was given. Code is not highlighted yet.
    Restart last;  ///< The last place to restart from.
};

/// Line breaks are kept, HTML and entities are text, and an image is a link with its description.
ParsedMarkdown parseMarkdown(std::string_view source, const Restart& from = {});

}  // namespace qs::ui
