#include "chat/markdown/stream.h"

namespace qs::ui {

MarkdownStream::Tail MarkdownStream::update(std::string_view source) {
    ParsedMarkdown parsed = parseMarkdown(source, restart_);
    const Restart from = std::exchange(restart_, parsed.last);
    Highlighter highlighter = highlighter_;
    for (size_t index = 0; index < parsed.rows.size(); ++index) {
        if (from.row + index == restart_.row) highlighter_ = highlighter;
        Row& row = parsed.rows[index];
        if (row.kind == Row::Kind::CodeHead) highlighter = Highlighter(row.cells[0].text);
        if (row.kind == Row::Kind::CodeLine) row.cells[0].spans = highlighter.nextLine(row.cells[0].text);
    }
    return {from.row, std::move(parsed.rows), from.kept};
}

}  // namespace qs::ui
