#pragma once

#include <QString>
#include <vector>

#include "gguf/metadata.h"
#include "text/marked_text.h"

namespace qs::ui {

/// Text with a style for each character, in rows that are short enough to lay out at once. Made away from the
/// UI thread.
struct Listing {
    enum class Style : uint8_t { Plain, Code, Delimiter, Keyword, String, Comment, User, Control };

    struct Row {
        int begin = 0;  ///< In `text`.
        int end = 0;
        int line = 0;  ///< Counted from 1. A very long line has several rows.
    };

    QString text;
    std::vector<Style> styles;
    std::vector<Row> rows;
    bool cut = false;  ///< Whether this is only the start.
};

Listing listJinja(std::string_view source);
/// Tells the user's text and the control tokens of `metadata` from the rest.
Listing listPrompt(const text::MarkedText& prompt, const gguf::Metadata& metadata);

}  // namespace qs::ui
