#include "explore/map/fill.h"

#include <QPainter>

#include "common/theme.h"

namespace qs::ui {
namespace {

QColor groundOf(const Fill& fill) {
    return fill.colour.isValid() ? fill.colour : colour(Token::Track);
}

bool isOutline(Mark mark) {
    return mark == Mark::Hollow || mark == Mark::Dotted;
}

void paintMark(QPainter& painter, const QRect& area, const Fill& fill) {
    if (fill.mark == Mark::None || isOutline(fill.mark)) return;
    if (fill.mark == Mark::Hatched) return painter.fillRect(area, QBrush(inkOn(fill), Qt::BDiagPattern));
    const QPointF centre = QRectF(area).center();
    const double reach = std::clamp(std::min(area.width(), area.height()) * 0.28, 1.5, 5.0);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(inkOn(fill), 1.5, Qt::SolidLine, Qt::RoundCap));
    if (fill.mark == Mark::Dot) return painter.drawEllipse(centre, 0.75, 0.75);
    if (fill.mark == Mark::Ring) return painter.drawEllipse(centre, reach, reach);
    if (fill.mark == Mark::Dash)
        return painter.drawLine(centre - QPointF(reach, 0), centre + QPointF(reach, 0));
    painter.drawLine(centre - QPointF(reach, reach), centre + QPointF(reach, reach));
    painter.drawLine(centre - QPointF(reach, -reach), centre + QPointF(reach, -reach));
}

}  // namespace

void paintFill(QPainter& painter, const QRect& area, const Fill& fill) {
    // Round corners cost ten times as much, and narrow cells come by the thousand.
    const bool round = area.width() >= 9;
    painter.setRenderHint(QPainter::Antialiasing, round);
    if (isOutline(fill.mark)) {
        painter.setPen(
            QPen(colour(Token::Faint), 1, fill.mark == Mark::Dotted ? Qt::DotLine : Qt::SolidLine));
        painter.setBrush(Qt::NoBrush);
        const QRectF edge = QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5);
        round ? painter.drawRoundedRect(edge, 2, 2) : painter.drawRect(edge);
    } else if (round) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(groundOf(fill));
        painter.drawRoundedRect(area, 2.5, 2.5);
    } else {
        painter.fillRect(area, groundOf(fill));
    }
    paintMark(painter, area, fill);
}

void paintFills(QPainter& painter, const QRect& area, const std::vector<Fill>& fills) {
    Mark mark = Mark::None;
    std::vector<std::pair<int, QRgb>> shades;
    for (const Fill& fill : fills) {
        mark = std::max(mark, fill.mark);
        if (fill.colour.isValid()) shades.emplace_back(qGray(fill.colour.rgb()), fill.colour.rgb());
    }
    if (shades.empty()) return paintFill(painter, area, {{}, mark});
    // These stand in for a colour, so they give way to one.
    if (mark == Mark::Dash || isOutline(mark)) mark = Mark::None;
    std::sort(shades.begin(), shades.end());
    shades.erase(std::unique(shades.begin(), shades.end()), shades.end());
    if (shades.size() == 1) return paintFill(painter, area, {shades[0].second, mark});

    // Where not all fit, the darkest and the brightest are always among them.
    const int stripes = std::min(static_cast<int>(shades.size()), std::max(2, area.height() / 2));
    for (int stripe = 0; stripe < stripes; ++stripe) {
        const int top = area.height() * stripe / stripes;
        const int bottom = area.height() * (stripe + 1) / stripes;
        painter.fillRect(area.left(), area.top() + top, area.width(), bottom - top,
                         QColor(shades[(shades.size() - 1) * stripe / (stripes - 1)].second));
    }
    paintMark(painter, area, {shades[shades.size() / 2].second, mark});
}

QColor inkOn(const Fill& fill) {
    return qGray(groundOf(fill).rgb()) > 135 ? QColor(0x15171c) : QColor(Qt::white);
}

}  // namespace qs::ui
