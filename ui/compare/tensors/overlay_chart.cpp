#include "compare/tensors/overlay_chart.h"

#include <QPainter>

#include "base/units.h"
#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {

OverlayChart::OverlayChart() {
    setFont(smallFont());
}

void OverlayChart::setHistograms(analysis::Histogram filled, const QColor& fill, analysis::Histogram outlined,
                                 const QColor& line) {
    filled_ = std::move(filled);
    outlined_ = std::move(outlined);
    fill_ = fill;
    line_ = line;
    setAccessibleDescription(
        filled_.counts.empty()
            ? QString()
            : tr("From %1 to %2").arg(valueText(filled_.range.low), valueText(filled_.range.high)));
    update();
}

void OverlayChart::setLogarithmic(bool logarithmic) {
    logarithmic_ = logarithmic;
    update();
}

QPolygonF OverlayChart::outlineOf(const analysis::Histogram& histogram, const QRectF& plot,
                                  uint64_t fullest) const {
    const auto scaled = [this](uint64_t count) {
        return logarithmic_ ? std::log1p(count) : static_cast<double>(count);
    };
    const double pitch = plot.width() / static_cast<double>(histogram.counts.size());
    QPolygonF outline{plot.bottomLeft()};
    for (const uint64_t count : histogram.counts) {
        const QPointF corner(outline.back().x(),
                             plot.bottom() - plot.height() * scaled(count) / scaled(fullest));
        outline << corner << corner + QPointF(pitch, 0);
    }
    return outline << plot.bottomRight();
}

void OverlayChart::paintEvent(QPaintEvent*) {
    if (filled_.counts.empty() || outlined_.counts.empty()) return;
    QPainter painter(this);
    const double line = fontMetrics().height();
    const QRectF plot =
        QRectF(rect()).adjusted(fontMetrics().horizontalAdvance(u"888 M"_qs) + 10, line / 2, -1, -line - 3);
    const uint64_t fullest =
        std::max({std::ranges::max(filled_.counts), std::ranges::max(outlined_.counts), uint64_t{1}});

    painter.setPen(colour(Token::Muted));
    for (const auto& [y, count] : {std::pair(plot.top(), fullest), {plot.bottom(), 0}}) {
        painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), colour(Token::Border));
        painter.drawText(QRectF(0, y - line / 2, plot.left() - 6, line), Qt::AlignRight,
                         fromUtf8(formatCount(count)));
    }
    const QRectF axis(plot.left(), plot.bottom() + 3, plot.width(), line);
    const auto [low, high] = filled_.range;
    painter.drawText(axis, Qt::AlignLeft, valueText(low));
    painter.drawText(axis, Qt::AlignRight, valueText(high));
    if (const double zero = low / (low - high); zero > 0.2 && zero < 0.8)
        painter.drawText(axis.translated((zero - 0.5) * plot.width(), 0), Qt::AlignHCenter, u"0"_qs);

    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill_);
    painter.setOpacity(0.5);
    painter.drawPolygon(outlineOf(filled_, plot, fullest));
    painter.setOpacity(1);
    painter.setPen(QPen(line_, 1.5));
    painter.drawPolyline(outlineOf(outlined_, plot, fullest));
}

}  // namespace qs::ui
