#pragma once

#include "chat/markdown/highlighter.h"
#include "chat/markdown/parser.h"

namespace qs::ui {

/// Follows Markdown that grows at its end, and parses only the part that may still change.
class MarkdownStream {
public:
    struct Tail {
        size_t firstRow;
        Rows rows;
        int kept;  ///< The first of the rows goes on from this many characters of the one that it replaces.
    };

    /// `source` begins with what was given before.
    Tail update(std::string_view source);

private:
    Restart restart_;
    Highlighter highlighter_;  ///< As it stands at the restart.
};

}  // namespace qs::ui
