#include "chat/markdown/plain_rows.h"

#include <QStringList>

#include "common/texts.h"

namespace qs::ui {
namespace {

Row plainRow(const QString& line) {
    return {.kind = Row::Kind::Plain, .cells = {{line}}};
}

}  // namespace

Rows plainRows(const QString& text) {
    Rows rows;
    if (text.isEmpty()) return rows;
    for (const QString& line : text.split(u'\n')) rows.push_back(plainRow(line));
    return rows;
}

Rows oddsRows(std::string_view reply, std::span<const runtime::TokenOdds> odds) {
    Rows rows = {plainRow({})};
    size_t done = 0;
    const auto addUpTo = [&](size_t end, const Style& style) {
        while (done < end) {
            const size_t lineEnd = std::min(reply.substr(0, end).find('\n', done), end);
            const QString piece =
                fromUtf8(reply.substr(done, lineEnd - done)) + (lineEnd < end ? u"↵"_qs : QString());
            Cell& cell = rows.back().cells[0];
            if (style.token >= 0)
                cell.spans.push_back(
                    {static_cast<int>(cell.text.size()), static_cast<int>(piece.size()), style});
            cell.text += piece;
            if (lineEnd < end) rows.push_back(plainRow({}));
            done = std::min(lineEnd + 1, end);
        }
    };
    for (size_t index = 0; index < odds.size(); ++index) {
        addUpTo(odds[index].begin, {});
        // A character of several tokens shows as the first, where the choice was made.
        Style style{.token = static_cast<int>(index), .probability = odds[index].probability};
        while (odds[index].begin == odds[index].end && index + 1 < odds.size()) ++index;
        addUpTo(odds[index].end, style);
    }
    addUpTo(reply.size(), {});
    return rows;
}

}  // namespace qs::ui
