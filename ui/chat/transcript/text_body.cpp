#include "chat/transcript/text_body.h"

#include <QFontInfo>
#include <QFontMetrics>
#include <numeric>

#include "common/theme.h"

namespace qs::ui {
namespace {

using Kind = Row::Kind;

/// Only the first rows of a table decide its columns, so that a long one is not laid out again for each row.
constexpr size_t measuredRows = 16;
constexpr int deepestIndent = 8;

bool isSameButForCells(const Row& a, const Row& b) {
    return std::tie(a.kind, a.level, a.lists, a.quotes) == std::tie(b.kind, b.level, b.lists, b.quotes) &&
           a.cells.size() == b.cells.size();
}

/// Gives the first character that changed.
int replaceEnd(Cell& cell, int kept, const Cell& end) {
    Cell old{cell.text.mid(kept)};
    for (; !cell.spans.empty() && cell.spans.back().start >= kept; cell.spans.pop_back()) {
        old.spans.insert(old.spans.begin(), cell.spans.back())->start -= kept;
    }
    cell.text.truncate(kept);
    cell.text += end.text;
    for (const Span& span : end.spans) cell.spans.emplace_back(span).start += kept;
    return kept + firstDifference(old, end);
}

bool continuesBlock(const Row& row) {
    return row.kind == Kind::CodeLine || row.kind == Kind::TableRow || row.kind == Kind::Plain;
}

}  // namespace

std::pair<int, int> TextRange::within(int row, int cell) const {
    const TextPlace start{row, cell, 0};
    const TextPlace end{row, cell, INT_MAX};
    if (to < start || end < from) return {0, 0};
    return {from < start ? 0 : from.offset, end < to ? INT_MAX : to.offset};
}

void TextBody::replaceFrom(size_t first, Rows rows, int kept) {
    const auto noteChange = [&](size_t index) {
        firstChanged_ = std::min(firstChanged_.value_or(index), index);
    };
    const size_t count = first + rows.size();
    if (count < rows_.size()) noteChange(count);
    rows_.resize(count);
    placed_.resize(count);
    for (size_t index = first; index < count; ++index) {
        Row& row = rows[index - first];
        if (index == first && kept > 0) {
            int& changed = placed_[index].changedFrom;
            changed = std::min(changed, replaceEnd(rows_[index].cells[0], kept, row.cells[0]));
            noteChange(index);
            continue;
        }
        if (row == rows_[index]) continue;
        const bool grows = !row.isTable() && isSameButForCells(row, rows_[index]);
        int& changed = placed_[index].changedFrom;
        changed = grows ? std::min(changed, firstDifference(rows_[index].cells[0], row.cells[0])) : 0;
        rows_[index] = std::move(row);
        noteChange(index);
    }
}

QString TextBody::text(const TextRange& range) const {
    QString text;
    for (int index = range.from.row; index <= range.to.row && index < std::ssize(rows_); ++index) {
        const Row& row = rows_[index];
        if (!text.isEmpty()) text += continuesBlock(row) || row.lists > 0 ? u"\n"_qs : u"\n\n"_qs;
        if (row.kind == Kind::CodeHead) {
            text.chop(1);
            continue;
        }
        if (!row.marker.isEmpty() && range.from <= TextPlace{index})
            text += QString(2 * (row.lists - 1), u' ') + row.marker + u' ';
        for (int cell = 0; cell < std::ssize(row.cells); ++cell) {
            const auto [from, to] = range.within(index, cell);
            if (cell > 0 && range.from < TextPlace{index, cell} && to > 0) text += u'\t';
            text += row.cells[cell].text.mid(from, to - from);
        }
    }
    return text.replace(QChar::LineSeparator, u'\n');
}

QString TextBody::codeAt(size_t head) const {
    QStringList lines;
    for (size_t row = head + 1; row < rows_.size() && rows_[row].kind == Kind::CodeLine; ++row)
        lines << rows_[row].cells[0].text;
    return lines.join(u'\n');
}

std::optional<int> TextBody::layOut(int width) {
    if (std::exchange(width_, width) != width) {
        for (Placed& row : placed_) row.changedFrom = 0;
        firstChanged_ = 0;
    }
    if (!firstChanged_) return std::nullopt;
    // The row before may have stopped being the last of its block, or become it.
    size_t first = std::max<size_t>(*std::exchange(firstChanged_, std::nullopt), 1) - 1;
    for (const size_t row : {first + 1, first}) {
        if (row < rows_.size() && rows_[row].isTable()) first = std::min(first, tableHeadOf(row));
    }
    int top = INT_MAX;
    for (size_t index = first; index < rows_.size(); ++index) top = std::min(top, placeRow(index));
    height_ = placed_.empty() ? 0 : placed_.back().box.bottom() + 1;
    return std::min(top, height_);
}

/// Gives the top of what it changed.
int TextBody::placeRow(size_t index) {
    const Row& row = rows_[index];
    Placed& placed = placed_[index];
    const int em = QFontInfo(font_).pixelSize();
    const int left =
        std::min(row.quotes, deepestIndent) * quoteIndent + std::min(row.lists, deepestIndent) * 2 * em;
    const int top = index == 0 ? 0 : placed_[index - 1].box.bottom() + 1 + gapAbove(index);
    const int room = std::max(width_ - left, 4 * em);
    const bool endsCode =
        row.isCode() && (index + 1 == rows_.size() || rows_[index + 1].kind != Kind::CodeLine);
    const QMargins padding = row.isTable() ? QMargins(cellPadding, 4, cellPadding, 5)
                             : row.isCode()
                                 ? QMargins(codePadding, row.kind == Kind::CodeHead ? 8 : 0, codePadding,
                                            endsCode                     ? 10
                                            : row.kind == Kind::CodeHead ? 3
                                                                         : 0)
                                 : QMargins();
    const std::vector<int> widths = row.isTable() ? columnWidths(index, room) : std::vector{room};

    placed.cells.resize(row.cells.size());
    placed.layouts.resize(row.cells.size());
    QRect box(left, top, 0, 0);
    int changedTop = INT_MAX;
    for (size_t cell = 0; cell < row.cells.size(); ++cell) {
        const int outer = widths[std::min(cell, widths.size() - 1)];
        const int inner = std::max(outer - padding.left() - padding.right(), 1);
        CellLayout& layout = placed.layouts[cell];
        const int changed = placed.cells[cell].width() == inner ? placed.changedFrom : 0;
        if (changed != INT_MAX)
            changedTop = std::min(
                changedTop, top + layout.layOut(row.cells[cell], fontOf(row), inner, changed, !row.isCode()));
        placed.cells[cell] = {left + box.width() + padding.left(), top + padding.top(), inner,
                              layout.height()};
        box.setSize({box.width() + outer,
                     std::max(box.height(), layout.height() + padding.top() + padding.bottom())});
    }
    placed.changedFrom = INT_MAX;
    const QRect before = std::exchange(placed.box, box);
    if (before.top() != box.top())
        return std::min(before.isNull() ? INT_MAX : before.top(), top - gapAbove(index));
    // The padding covers a code block's round corners.
    return before == box ? changedTop
                         : std::min(changedTop, std::min(before.bottom(), box.bottom()) - codePadding);
}

QFont TextBody::fontOf(const Row& row) const {
    if (row.isCode()) return fixedFont();
    QFont font = font_;
    font.setBold(row.kind == Kind::Heading || row.kind == Kind::TableHead);
    if (row.kind == Kind::Heading)
        font.setPointSizeF(font.pointSizeF() * std::max(1.0, 1.45 - 0.13 * row.level));
    return font;
}

int TextBody::gapAbove(size_t index) const {
    const Row& row = rows_[index];
    if (index == 0 || continuesBlock(row)) return 0;
    const Row& above = rows_[index - 1];
    if (row.kind == Kind::Heading) return 14;
    return row.lists > 0 && above.lists > 0 && !above.isCode() && !row.isCode() ? 3 : 9;
}

/// Or `index` itself, if it is too far below to change the columns.
size_t TextBody::tableHeadOf(size_t index) const {
    for (size_t above = 0; above < measuredRows && above <= index; ++above) {
        if (rows_[index - above].kind == Kind::TableHead) return index - above;
    }
    return index;
}

std::vector<int> TextBody::columnWidths(size_t index, int room) const {
    std::vector<int> widths;
    if (rows_[index].kind == Kind::TableRow) {
        for (const QRect& cell : placed_[index - 1].cells) widths.push_back(cell.width() + 2 * cellPadding);
        return widths;
    }
    widths.resize(rows_[index].cells.size());
    const QFontMetrics bold(fontOf(rows_[index]));
    const QFontMetrics plain(font_);
    size_t row = index;
    do {
        for (size_t column = 0; column < std::min(widths.size(), rows_[row].cells.size()); ++column) {
            const Cell& cell = rows_[row].cells[column];
            const int natural =
                (row == index || !cell.spans.empty() ? bold : plain).horizontalAdvance(cell.text.left(200));
            widths[column] = std::max(widths[column], natural + 2 * cellPadding + 2);
        }
        ++row;
    } while (row < std::min(rows_.size(), index + measuredRows) && rows_[row].kind == Kind::TableRow);

    // The widest columns give way first, and spare room is shared out for the rows still to come.
    std::vector<size_t> order(widths.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return widths[a] < widths[b]; });
    auto unplaced = static_cast<int>(widths.size());
    for (const size_t column : order) room -= widths[column] = std::min(widths[column], room / unplaced--);
    for (int& width : widths) width += room / static_cast<int>(widths.size());
    return widths;
}

bool TextBody::isRightToLeft() const {
    return std::any_of(placed_.begin(), placed_.end(),
                       [](const Placed& row) { return row.layouts[0].isRightToLeft(); });
}

int TextBody::naturalWidth() const {
    int widest = 0;
    for (const Placed& row : placed_) widest = std::max(widest, row.layouts[0].naturalWidth());
    return widest;
}

size_t TextBody::rowAt(int y) const {
    return std::partition_point(placed_.begin(), placed_.end() - 1,
                                [&](const Placed& row) { return row.box.bottom() < y; }) -
           placed_.begin();
}

TextPlace TextBody::placeAt(const QPoint& point) const {
    if (placed_.empty() || point.y() < 0) return {};
    const auto row = static_cast<int>(rowAt(point.y()));
    const Placed& placed = placed_[row];
    const auto last = static_cast<int>(placed.cells.size()) - 1;
    if (point.y() >= height()) return {row, last, static_cast<int>(rows_[row].cells[last].text.size())};
    int cell = 0;
    while (cell < last && placed.cells[cell].right() + cellPadding < point.x()) ++cell;
    return {row, cell, placed.layouts[cell].offsetAt(point - placed.cells[cell].topLeft())};
}

std::optional<TextBody::Hit> TextBody::spanAt(const QPoint& point) const {
    if (placed_.empty()) return std::nullopt;
    const TextPlace place = placeAt(point);
    const QPoint origin = placed_[place.row].cells[place.cell].topLeft();
    for (const Span& span : rows_[place.row].cells[place.cell].spans) {
        if (span.end() < place.offset || span.start > place.offset) continue;
        for (const QRectF& rect : placed_[place.row].layouts[place.cell].rectsOf(span.start, span.end())) {
            const QRect area = rect.translated(origin).toRect().adjusted(0, -2, 0, 2);
            if (area.contains(point)) return Hit{span.style, area};
        }
    }
    return std::nullopt;
}

}  // namespace qs::ui
