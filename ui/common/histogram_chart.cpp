#include "common/histogram_chart.h"

#include <QAreaSeries>
#include <QChartView>
#include <QLineSeries>
#include <QValueAxis>

#include "base/units.h"
#include "common/gestures.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

struct Tick {
    double share;
    QString text;
};

/// Halved first, so that the widest range of doubles does not overflow.
double shareOf(const analysis::Range& range, double value) {
    return (value / 2 - range.low / 2) / (range.high / 2 - range.low / 2);
}

/// Two to five round numbers inside the range.
std::vector<Tick> roundTicks(const analysis::Range& range, bool wholeNumbers) {
    const double rough = range.high / 5 - range.low / 5;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = decade * (rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    if (wholeNumbers) step = std::max(step, 1.0);
    const double largest = std::max(std::abs(range.low), std::abs(range.high));
    const int digits = static_cast<int>(std::clamp(std::ceil(std::log10(largest / step)) + 1, 3.0, 15.0));
    std::vector<Tick> ticks;
    for (int index = 0; index <= 5; ++index) {
        const double value = (std::ceil(range.low / step) + index) * step;
        if (value <= range.high) ticks.push_back({shareOf(range, value), valueText(value, digits)});
    }
    return ticks;
}

}  // namespace

/// Draws an outline in the unit square. The labels are painted here, as Qt Charts' own turn into dots when
/// room is short.
class HistogramChart::Canvas : public QChartView {
public:
    Canvas() : outline(new QLineSeries(this)), area(new QAreaSeries(outline)) {
        setFrameShape(QFrame::NoFrame);
        setFocusPolicy(Qt::NoFocus);
        chart()->setBackgroundVisible(false);
        chart()->legend()->hide();
        chart()->addSeries(area);
        area->setPen(Qt::NoPen);
        for (const auto side : {Qt::AlignBottom, Qt::AlignLeft}) {
            auto* axis = new QValueAxis;
            axis->hide();
            chart()->addAxis(axis, side);
            area->attachAxis(axis);
            axis->setRange(0, 1);
        }
    }

    QLineSeries* outline;
    QAreaSeries* area;
    std::vector<Tick> across;
    std::vector<Tick> up;
    QString note;

protected:
    void drawBackground(QPainter* painter, const QRectF& exposed) override {
        painter->fillRect(exposed, colour(Token::Card));
        painter->setFont(smallFont());
        const QRectF plot = chart()->plotArea();
        if (!note.isEmpty()) return paintNote(*painter, viewport()->rect(), note);
        const double line = painter->fontMetrics().height();
        for (const Tick& tick : up) {
            const double y = plot.bottom() - tick.share * plot.height();
            painter->fillRect(QRectF(plot.left(), y, plot.width(), 1), colour(Token::Border));
            painter->setPen(colour(Token::Muted));
            painter->drawText(QRectF(0, y - line / 2, plot.left() - 6, line), Qt::AlignRight, tick.text);
        }
        double free = 0;
        for (const Tick& tick : across) {
            const double x = plot.left() + tick.share * plot.width();
            const double length = painter->fontMetrics().horizontalAdvance(tick.text);
            const double left = std::min(x - length / 2, plot.right() - length);
            if (left < free) continue;
            painter->fillRect(QRectF(x, plot.bottom(), 1, 4), colour(Token::Outline));
            painter->drawText(QRectF(left, plot.bottom() + 3, length + 1, line), tick.text);
            free = left + length + 8;
        }
        if (parentWidget()->hasFocus())
            painter->fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 2), colour(Token::Link));
    }
};

HistogramChart::HistogramChart() : canvas_(new Canvas) {
    makeColumn(this)->addWidget(canvas_);
    canvas_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    canvas_->setMinimumSize(1, 1);
    const auto* gestures = new Gestures(this, canvas_->viewport());
    connect(gestures, &Gestures::zoomed, this, [this](double factor, std::optional<QPointF> place) {
        moveView(place ? std::clamp(shareAt(*place), 0.0, 1.0) : 0.5, factor, 0);
    });
    connect(gestures, &Gestures::dragged, this,
            [this](QPointF pixels) { moveView(0, 1, shareAt({}) - shareAt(pixels)); });
    connect(gestures, &Gestures::stepped, this, [this](int right, int) { moveView(0, 1, right / 8.0); });
    connect(gestures, &Gestures::reset, this, [this] { moveView(0, 0, 0); });
    connect(gestures, &Gestures::hovered, this, &HistogramChart::hover);
}

void HistogramChart::showNote(const QString& note) {
    histogram_ = {};
    canvas_->note = note;
    redraw();
}

void HistogramChart::setRange(const analysis::Range& view, const analysis::Range& limits, bool wholeNumbers) {
    view_ = view;
    limits_ = limits;
    wholeNumbers_ = wholeNumbers;
    redraw();
}

void HistogramChart::setHistogram(analysis::Histogram histogram) {
    histogram_ = std::move(histogram);
    canvas_->note.clear();
    redraw();
}

void HistogramChart::setLogarithmic(bool logarithmic) {
    logarithmic_ = logarithmic;
    redraw();
}

/// `anchor` and `shift` are shares of the view. A factor of 0 shows all.
void HistogramChart::moveView(double anchor, double factor, double shift) {
    if (histogram_.counts.empty()) return;
    // In shares of the limits. Narrower than this, the bins would run out of digits.
    const double centre = std::abs(view_.low / 2 + view_.high / 2);
    const double narrowest =
        std::max(1e-9, (wholeNumbers_ ? 2 : centre * 1e-9) / (limits_.high / 2 - limits_.low / 2));
    const double low = shareOf(limits_, view_.low);
    const double before = shareOf(limits_, view_.high) - low;
    const double width = factor > 0 ? std::min(std::max(before / factor, narrowest), 1.0) : 1;
    const double start = std::clamp(low + (before - width) * anchor + before * shift, 0.0, 1 - width);
    const analysis::Range moved = {std::lerp(limits_.low, limits_.high, start),
                                   std::lerp(limits_.low, limits_.high, start + width)};
    if (std::exchange(view_, moved) == moved) return;
    redraw();
    emit viewMoved();
}

double HistogramChart::shareAt(const QPointF& place) const {
    const QRectF plot = canvas_->chart()->plotArea();
    return (place.x() - plot.left()) / plot.width();
}

void HistogramChart::hover(const std::optional<QPointF>& place) {
    const double inView = place ? shareAt(*place) : -1;
    if (histogram_.counts.empty() || inView < 0 || inView >= 1) return emit binHovered(std::nullopt);
    const double share = shareOf(histogram_.range, std::lerp(view_.low, view_.high, inView));
    const auto bins = static_cast<double>(histogram_.counts.size());
    emit binHovered(share >= 0 && share < 1 ? std::optional(static_cast<size_t>(share * bins))
                                            : std::nullopt);
}

void HistogramChart::redraw() {
    const QFontMetrics small(smallFont());
    const QRectF plot = QRectF(rect()).adjusted(small.horizontalAdvance(u"888 M"_qs) + 10,
                                                small.height() / 2.0, 0, -small.height() - 3);
    canvas_->chart()->setPlotArea(plot);
    canvas_->area->setBrush(colour(Token::Plot));

    const std::vector<uint64_t>& counts = histogram_.counts;
    const uint64_t fullest =
        counts.empty() ? 1 : std::max<uint64_t>(*std::max_element(counts.begin(), counts.end()), 1);
    const auto heightOf = [&](uint64_t count) {
        return logarithmic_ ? std::log1p(count) / std::log1p(fullest) : static_cast<double>(count) / fullest;
    };
    QList<QPointF> points;
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        const double left = std::max(shareOf(view_, histogram_.edge(bin)), 0.0);
        double right = std::min(shareOf(view_, histogram_.edge(bin + 1)), 1.0);
        if (counts[bin] == 0 || !(left < right)) continue;
        if ((right - left) * plot.width() > 3.5) right -= 1 / plot.width();
        // A single outlier still gets a mark.
        const double top = std::max(heightOf(counts[bin]), 1.5 / plot.height());
        points << QPointF(left, 0) << QPointF(left, top) << QPointF(right, top) << QPointF(right, 0);
    }
    canvas_->outline->replace(points);
    canvas_->area->setVisible(!points.isEmpty());

    canvas_->up = {{0, u"0"_qs}, {1, fromUtf8(formatCount(fullest))}};
    const double clearance = small.height() / plot.height();
    for (uint64_t mark = 1000; logarithmic_ && mark < fullest; mark *= 1000) {
        if (heightOf(mark) < 1 - clearance)
            canvas_->up.push_back({heightOf(mark), fromUtf8(formatCount(mark)).remove(u".00"_qs)});
    }
    canvas_->across = counts.empty() ? std::vector<Tick>() : roundTicks(view_, wholeNumbers_);
    canvas_->viewport()->update();
}

void HistogramChart::resizeEvent(QResizeEvent*) {
    redraw();
}

bool HistogramChart::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::StyleChange || type == QEvent::FocusIn || type == QEvent::FocusOut) redraw();
    return QWidget::event(event);
}

}  // namespace qs::ui
