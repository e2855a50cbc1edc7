#include "chat/transcript/text_painter.h"

#include <QPainter>

#include "common/theme.h"

namespace qs::ui {
namespace {

using Kind = Row::Kind;

/// Each row paints its own strip of the block's rounded box.
void paintCodeStrip(QPainter& painter, const QRect& box, bool isFirst, bool isLast) {
    constexpr int radius = 8;
    painter.save();
    painter.setClipRect(box, Qt::IntersectClip);
    painter.setPen(colour(Token::Border));
    painter.setBrush(colour(Token::Well));
    painter.drawRoundedRect(
        QRectF(box).adjusted(0.5, isFirst ? 0.5 : -2 * radius, -0.5, isLast ? -0.5 : 2 * radius), radius,
        radius);
    painter.restore();
}

void paintFurniture(QPainter& painter, const TextBody& body, size_t index, const QColor& ink) {
    const Row& row = body.rows()[index];
    const Row* next = index + 1 < body.rows().size() ? &body.rows()[index + 1] : nullptr;
    const QRect& box = body.placed()[index].box;
    if (row.isCode())
        paintCodeStrip(painter, box, row.kind == Kind::CodeHead, !next || next->kind != Kind::CodeLine);
    if (row.kind == Kind::Rule)
        painter.fillRect(box.left(), box.center().y(), box.width(), 1, colour(Token::Outline));
    if (row.isTable())
        painter.fillRect(box.left(), box.bottom(), box.width(), 1,
                         colour(row.kind == Kind::TableHead ? Token::Outline : Token::Border));
    for (int depth = 0; depth < row.quotes && depth * TextBody::quoteIndent < box.left(); ++depth) {
        const bool joins = index > 0 && body.rows()[index - 1].quotes > depth;
        const int top = joins ? body.placed()[index - 1].box.bottom() : box.top();
        painter.fillRect(depth * TextBody::quoteIndent, top, 3, box.bottom() + 1 - top,
                         colour(Token::Outline));
    }
    if (row.marker.isEmpty()) return;
    painter.setPen(ink);
    painter.setFont(body.font());
    const int line = qRound(QFontInfo(body.font()).pixelSize() * 1.5);
    painter.drawText(QRect(0, box.top(), box.left() - 7, line),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, row.marker);
}

}  // namespace

void paintText(QPainter& painter, const TextBody& body, const QPoint& origin, QRect clip, const QColor& ink,
               const TextRange& selected) {
    if (body.rows().empty()) return;
    clip.translate(-origin);
    painter.translate(origin);
    for (size_t index = body.rowAt(clip.top()), last = body.rowAt(clip.bottom()); index <= last; ++index) {
        const Row& row = body.rows()[index];
        const TextBody::Placed& placed = body.placed()[index];
        paintFurniture(painter, body, index, ink);
        const bool isHead = row.kind == Kind::CodeHead;
        painter.setPen(isHead || row.quotes > 0 ? colour(Token::Muted) : ink);
        for (size_t cell = 0; cell < row.cells.size(); ++cell) {
            const auto [from, to] = selected.within(static_cast<int>(index), static_cast<int>(cell));
            const QPoint corner = placed.cells[cell].topLeft();
            painter.translate(corner);
            placed.layouts[cell].paint(painter, row.cells[cell], clip.translated(-corner), from,
                                       isHead ? 0 : to);
            painter.translate(-corner);
        }
    }
    painter.translate(-origin);
}

}  // namespace qs::ui
