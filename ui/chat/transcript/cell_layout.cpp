#include "chat/transcript/cell_layout.h"

#include <QPainter>
#include <QtMath>

#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr int chunkLength = 512;
constexpr qreal outOfSight = 1e7;

auto firstSpanPast(const Cell& cell, int offset) {
    return std::partition_point(cell.spans.begin(), cell.spans.end(),
                                [&](const Span& span) { return span.end() <= offset; });
}

QTextCharFormat formatOf(const Style& style) {
    constexpr Token syntaxColours[] = {Token::Text, Token::Keyword, Token::Good, Token::Muted,
                                       Token::Positive};
    QTextCharFormat format;
    if (style.code) format.setFont(fixedFont());
    if (style.bold) format.setFontWeight(QFont::Bold);
    if (style.italic) format.setFontItalic(true);
    if (style.struck) format.setFontStrikeOut(true);
    if (style.syntax != Syntax::None)
        format.setForeground(colour(syntaxColours[static_cast<int>(style.syntax)]));
    if (!style.link.isEmpty()) format.setForeground(colour(Token::Link));
    return format;
}

QColor backgroundOf(const Style& style) {
    if (style.code) return colour(Token::Raised);
    if (style.token < 0) return {};
    QColor surprise = colour(Token::Positive);
    surprise.setAlphaF(0.6F * std::pow(1 - style.probability, 1.5F));
    return surprise;
}

}  // namespace

int CellLayout::layOut(const Cell& cell, const QFont& font, int width, int changed, bool followsScript) {
    const auto direction = followsScript && QStringView(cell.text).left(chunkLength).isRightToLeft()
                               ? Qt::RightToLeft
                               : Qt::LeftToRight;
    if (std::exchange(direction_, direction) != direction) changed = 0;
    while (!chunks_.empty() && chunks_.back().start + chunks_.back().layout->text().size() >= changed)
        chunks_.pop_back();

    const int kept = height();
    while (chunks_.empty() || chunks_.back().end < cell.text.size()) {
        Chunk chunk;
        for (int length = chunkLength; chunk.lines == 0; length *= 2)
            chunk = makeChunk(cell, font, width, length);
        chunks_.push_back(std::move(chunk));
    }
    // A word that grows may leave the line before.
    const std::vector<QRectF> line = rectsOf(changed - 1, changed);
    return line.empty() ? kept : std::max(kept, qFloor(line.front().top() - 2 * line.front().height()));
}

CellLayout::Chunk CellLayout::makeChunk(const Cell& cell, const QFont& font, int width, int length) const {
    const int start = chunks_.empty() ? 0 : chunks_.back().end;
    const QString text = cell.text.mid(start, length);
    Chunk chunk{std::make_unique<QTextLayout>(text, font), start, start, 0, height()};

    QList<QTextLayout::FormatRange> formats;
    for (auto span = firstSpanPast(cell, start); span != cell.spans.end() && span->start < start + length;
         ++span) {
        const int from = std::max(span->start, start) - start;
        if (span->style.token < 0)
            formats.push_back(
                {from, std::min<int>(span->end() - start, text.size()) - from, formatOf(span->style)});
    }
    QTextOption option(isRightToLeft() && cell.alignment == Qt::AlignLeft ? Qt::AlignRight : cell.alignment);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setTextDirection(direction_);
    option.setTabStopDistance(4 * QFontMetricsF(font).horizontalAdvance(u' '));
    chunk.layout->setTextOption(option);
    chunk.layout->setFormats(formats);
    chunk.layout->setCacheEnabled(true);

    const int usualHeight = qRound(QFontInfo(font).pixelSize() * 1.5);
    const bool isLast = start + text.size() == cell.text.size();
    chunk.layout->beginLayout();
    for (QTextLine line = chunk.layout->createLine(); line.isValid(); line = chunk.layout->createLine()) {
        line.setLineWidth(width);
        const int end = line.textStart() + line.textLength();
        if (end == text.size() && !isLast) {
            line.setPosition({0, outOfSight});
            break;
        }
        const int lineHeight = std::max(usualHeight, qCeil(line.height()));
        line.setPosition(QPoint(0, chunk.bottom + qRound((lineHeight - line.height()) / 2)));
        chunk.bottom += lineHeight;
        chunk.end = start + end;
        ++chunk.lines;
    }
    chunk.layout->endLayout();
    return chunk;
}

int CellLayout::naturalWidth() const {
    qreal widest = 0;
    for (const Chunk& chunk : chunks_) {
        for (int line = 0; line < chunk.lines; ++line)
            widest = std::max(widest, chunk.layout->lineAt(line).naturalTextWidth());
    }
    return qCeil(widest);
}

std::vector<CellLayout::Chunk>::const_iterator CellLayout::chunkAt(int y) const {
    return std::partition_point(chunks_.begin(), chunks_.end() - 1,
                                [&](const Chunk& chunk) { return chunk.bottom <= y; });
}

void CellLayout::paint(QPainter& painter, const Cell& cell, const QRect& clip, int from, int to) const {
    const auto first = chunkAt(clip.top());
    const auto last = chunkAt(clip.bottom());
    const QPen pen = painter.pen();
    painter.setPen(Qt::NoPen);
    for (auto span = firstSpanPast(cell, first->start); span != cell.spans.end() && span->start < last->end;
         ++span) {
        const QColor fill = backgroundOf(span->style);
        if (!fill.isValid()) continue;
        painter.setBrush(fill);
        const qreal wider = span->style.code ? 2 : -0.5;
        for (const QRectF& rect : rectsOf(span->start, span->end()))
            painter.drawRoundedRect(rect.adjusted(-wider, -1, wider, 1), 3, 3);
    }
    painter.setPen(pen);
    for (auto chunk = first; chunk <= last; ++chunk) {
        QList<QTextLayout::FormatRange> selected;
        if (const int start = std::max(from, chunk->start), end = std::min(to, chunk->end); start < end) {
            selected.push_back({start - chunk->start, end - start, {}});
            selected[0].format.setBackground(colour(Token::Accent));
            selected[0].format.setForeground(Qt::white);
        }
        chunk->layout->draw(&painter, {}, selected, clip);
    }
}

int CellLayout::offsetAt(const QPoint& point) const {
    const Chunk& chunk = *chunkAt(point.y());
    int line = 0;
    while (line + 1 < chunk.lines && chunk.layout->lineAt(line + 1).y() <= point.y()) ++line;
    return chunk.start + chunk.layout->lineAt(line).xToCursor(point.x());
}

std::vector<QRectF> CellLayout::rectsOf(int from, int to) const {
    std::vector<QRectF> rects;
    auto chunk = std::partition_point(chunks_.begin(), chunks_.end(),
                                      [&](const Chunk& each) { return each.end <= from; });
    for (; chunk != chunks_.end() && chunk->start < to; ++chunk) {
        for (int index = 0; index < chunk->lines; ++index) {
            const QTextLine line = chunk->layout->lineAt(index);
            const int start = std::max(from - chunk->start, line.textStart());
            const int end = std::min(to - chunk->start, line.textStart() + line.textLength());
            if (start >= end) continue;
            const qreal left = line.cursorToX(start);
            rects.push_back(QRectF(left, line.y(), line.cursorToX(end) - left, line.height()).normalized());
        }
    }
    return rects;
}

int firstDifference(const Cell& before, const Cell& after) {
    auto same = static_cast<int>(before.text.size());
    if (!after.text.startsWith(before.text)) {
        same = static_cast<int>(
            std::mismatch(before.text.begin(), before.text.end(), after.text.begin(), after.text.end())
                .first -
            before.text.begin());
    }
    const auto [old, fresh] =
        std::mismatch(before.spans.begin(), before.spans.end(), after.spans.begin(), after.spans.end());
    const bool hasOld = old != before.spans.end();
    const bool hasFresh = fresh != after.spans.end();
    if (hasOld && hasFresh && old->start == fresh->start && old->style == fresh->style)
        return std::min({same, old->end(), fresh->end()});
    return std::min({same, hasOld ? old->start : same, hasFresh ? fresh->start : same});
}

}  // namespace qs::ui
