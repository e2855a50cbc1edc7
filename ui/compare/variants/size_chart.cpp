#include "compare/variants/size_chart.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/numbers.h"

namespace qs::ui {
namespace {

constexpr double radius = 5;
/// A logarithmic scale has no zero, so anything less is drawn on the axis.
constexpr double leastDivergence = 1e-6;

}  // namespace

SizeChart::SizeChart() {
    setAccessibleName(tr("Size against divergence"));
    setFont(smallFont());
    setMinimumSize(180, 90);
}

void SizeChart::setPoints(std::vector<Point> points) {
    points_ = std::move(points);
    std::erase_if(points_, [](const Point& point) { return !std::isfinite(point.divergence.mean); });
    std::stable_sort(points_.begin(), points_.end(),
                     [](const Point& a, const Point& b) { return a.bytes < b.bytes; });
    QStringList facts;
    double least = INFINITY;
    double most = leastDivergence;
    for (const Point& point : points_) {
        facts << u"%1: %2, %3"_qs.arg(point.label, bytesText(point.bytes), estimateText(point.divergence));
        least = std::min(least, std::max(point.divergence.mean, leastDivergence));
        most = std::max(most, point.divergence.mean);
    }
    setAccessibleDescription(facts.join(u'\n'));
    update();
    if (points_.empty()) return;
    lowestDecade_ = static_cast<int>(std::floor(std::log10(least)));
    highestDecade_ = static_cast<int>(std::floor(std::log10(most))) + 1;
    const auto smallest = static_cast<double>(points_.front().bytes);
    const auto largest = static_cast<double>(points_.back().bytes);
    const double margin = std::max(0.15 * (largest - smallest), 0.02 * largest);
    leastBytes_ = smallest - margin;
    mostBytes_ = largest + margin;
}

QRectF SizeChart::plot() const {
    const QFontMetrics metrics = fontMetrics();
    return QRectF(rect()).adjusted(metrics.horizontalAdvance(u"0.0001"_qs) + 8, metrics.height() / 2.0, -1,
                                   -metrics.height() - 4);
}

QPointF SizeChart::placeOf(double bytes, double divergence) const {
    const QRectF area = plot();
    const double decades = std::log10(std::max(divergence, leastDivergence)) - lowestDecade_;
    return {area.left() + area.width() * (bytes - leastBytes_) / (mostBytes_ - leastBytes_),
            area.bottom() - area.height() * std::clamp(decades / (highestDecade_ - lowestDecade_), 0.0, 1.0)};
}

QPointF SizeChart::placeOf(const Point& point) const {
    return placeOf(static_cast<double>(point.bytes), point.divergence.mean);
}

void SizeChart::paintAxes(QPainter& painter) const {
    const QRectF area = plot();
    const double line = fontMetrics().height();
    const int step = 1 + static_cast<int>((highestDecade_ - lowestDecade_) * line / area.height());
    painter.setPen(colour(Token::Muted));
    for (int decade = lowestDecade_; decade <= highestDecade_; decade += step) {
        const double y = std::round(placeOf(0, std::pow(10, decade)).y());
        painter.fillRect(QRectF(area.left(), y, area.width(), 1),
                         colour(decade == lowestDecade_ ? Token::Outline : Token::Border));
        painter.drawText(QRectF(0, y - line / 2, area.left() - 6, line), Qt::AlignRight,
                         valueText(std::pow(10, decade)));
    }
    double free = 0;
    for (const Point& point : points_) {
        const QString text = bytesText(point.bytes);
        const double length = fontMetrics().horizontalAdvance(text);
        const double left = std::min(placeOf(point).x() - length / 2, width() - length - 1);
        painter.fillRect(QRectF(placeOf(point).x(), area.bottom(), 1, 4), colour(Token::Outline));
        if (left < free) continue;
        painter.drawText(QRectF(left, area.bottom() + 4, length + 1, line), text);
        free = left + length + 8;
    }
}

/// Each takes the first place around its point that is free.
void SizeChart::paintLabels(QPainter& painter) const {
    QRegion taken = QRegion(rect().adjusted(-500, -500, 500, 500)) -
                    QRect(QPoint(qRound(plot().left()), 0), plot().bottomRight().toPoint());
    for (const Point& point : points_) taken += QRect(placeOf(point).toPoint() - QPoint(5, 5), QSize(10, 10));
    for (const Point& point : points_) {
        const QString text = fontMetrics().elidedText(point.label, Qt::ElideMiddle, width() / 2);
        const QSize size = fontMetrics().size(Qt::TextSingleLine, text) + QSize(1, 0);
        const int left = -size.width() - 9;
        const int above = -size.height();
        for (const QPoint shift : {QPoint(9, above / 2),
                                   {left, above / 2},
                                   {9, above},
                                   {-size.width() / 3, above - 7},
                                   {left, 0},
                                   {9, 0}}) {
            const QRect area(placeOf(point).toPoint() + shift, size);
            if (taken.intersects(area)) continue;
            painter.setPen(colour(point.recommended ? Token::Good : Token::Muted));
            painter.drawText(area, Qt::TextSingleLine, text);
            taken += area;
            break;
        }
    }
}

void SizeChart::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    if (points_.empty())
        return paintNote(painter, rect(), tr("Each variant appears here once it is measured."));
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);

    // The line joins those that no smaller variant beats.
    QPolygonF frontier;
    for (const Point& point : points_) {
        if (frontier.isEmpty() || placeOf(point).y() > frontier.back().y()) frontier << placeOf(point);
    }
    painter.setPen(QPen(colour(Token::Faint), 1));
    painter.drawPolyline(frontier);
    for (const Point& point : points_) {
        const auto [mean, error] = point.divergence;
        const auto bytes = static_cast<double>(point.bytes);
        painter.setPen(QPen(point.colour, 1.5));
        painter.drawLine(placeOf(bytes, mean - 2 * error), placeOf(bytes, mean + 2 * error));
        painter.setPen(QPen(colour(point.recommended ? Token::Text : Token::Card), 1.5));
        painter.setBrush(point.colour);
        painter.drawEllipse(placeOf(point), radius, radius);
    }
    paintLabels(painter);
}

void SizeChart::mousePressEvent(QMouseEvent* event) {
    for (const Point& point : points_) {
        if (QLineF(placeOf(point), event->position()).length() < 2 * radius)
            return emit picked(point.variant);
    }
}

}  // namespace qs::ui
