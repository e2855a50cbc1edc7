#include "explore/importance/column_chart.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <span>

#include "common/gestures.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr double fewestColumns = 16;
/// How far below the largest value a logarithmic scale may reach.
constexpr double widestRatio = 1e6;

/// The foot of a logarithmic scale: the power of ten below the smallest value above 0.
double footOf(std::span<const float> values, double high) {
    double low = high;
    for (const float value : values) {
        if (value > 0) low = std::min<double>(low, value);
    }
    return std::pow(10, std::ceil(std::log10(std::max(low, high / widestRatio))) - 1);
}

}  // namespace

ColumnChart::ColumnChart() {
    const auto* gestures = new Gestures(this, this);
    connect(gestures, &Gestures::zoomed, this, [this](double factor, std::optional<QPointF> place) {
        if (values_.empty()) return;
        const double fixed = place ? positionAt(place->x()) : static_cast<double>(marked_) + 0.5;
        const double span = std::max(span_ / factor, fewestColumns);
        setView(fixed - (fixed - first_) * span / span_, span);
    });
    connect(gestures, &Gestures::dragged, this,
            [this](QPointF pixels) { setView(first_ - pixels.x() / plot().width() * span_, span_); });
    connect(gestures, &Gestures::reset, this, [this] { setView(0, INFINITY); });
    connect(gestures, &Gestures::stepped, this, [this](int right, int) { mark(marked_ + right); });
    connect(gestures, &Gestures::clicked, this, [this](QPointF place) {
        if (!values_.empty()) mark(columnAt(place.x()));
    });
    connect(gestures, &Gestures::hovered, this, [this](std::optional<QPointF> place) {
        if (!values_.empty()) emit pointedAt(place ? columnAt(place->x()) : marked_);
    });
}

void ColumnChart::setValues(std::vector<float> values, const QString& note) {
    values_ = std::move(values);
    note_ = note;
    setView(0, INFINITY);
    mark(std::ranges::max_element(values_) - values_.begin());
}

void ColumnChart::setLogarithmic(bool logarithmic) {
    logarithmic_ = logarithmic;
    update();
}

QRectF ColumnChart::plot() const {
    const QFontMetrics metrics(smallFont());
    return rect().adjusted(metrics.horizontalAdvance(u"0.000000"_qs) + 6, 2, 0, -metrics.height() - 3);
}

double ColumnChart::positionAt(double x) const {
    return first_ + std::clamp((x - plot().left()) / plot().width(), 0.0, 1.0) * span_;
}

size_t ColumnChart::columnAt(double x) const {
    const size_t first = std::min(static_cast<size_t>(positionAt(x)), values_.size() - 1);
    const size_t end = std::clamp(static_cast<size_t>(positionAt(x + 1)), first + 1, values_.size());
    const auto under = std::span(values_).subspan(first, end - first);
    return first + (std::ranges::max_element(under) - under.begin());
}

void ColumnChart::setView(double first, double span) {
    const auto count = static_cast<double>(values_.size());
    span_ = std::min(span, count);
    first_ = std::clamp(first, 0.0, count - span_);
    update();
}

void ColumnChart::mark(size_t column) {
    if (column >= values_.size()) return;
    marked_ = column;
    const auto position = static_cast<double>(column);
    setView(std::min(std::max(first_, position + 1 - span_), position), span_);
    emit pointedAt(column);
}

void ColumnChart::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    if (values_.empty()) return paintNote(painter, rect(), note_);
    const QRectF area = plot();
    const auto first = static_cast<size_t>(first_);
    const size_t end = std::min(static_cast<size_t>(std::ceil(first_ + span_)), values_.size());
    const auto shown = std::span(values_).subspan(first, end - first);
    const double high = std::ranges::max(shown);
    const double low = logarithmic_ && high > 0 ? footOf(shown, high) : 0;
    paintLabels(painter, low, high);
    painter.fillRect(QRectF(area.bottomLeft(), QSizeF(area.width(), 1)),
                     colour(hasFocus() ? Token::Link : Token::Outline));

    const double pitch = area.width() / span_;
    const auto paintBar = [&](double left, double width, double value, Token token) {
        if (value <= low) return;
        const double share = low > 0 ? std::log(value / low) / std::log(high / low) : value / high;
        const double height = std::max(share * area.height(), 1.0);
        painter.fillRect(QRectF(left, area.bottom() - height, width, height) & area, colour(token));
    };
    const auto paintColumn = [&](size_t column, Token token) {
        const double left = area.left() + (static_cast<double>(column) - first_) * pitch;
        paintBar(left, std::max(pitch > 4 ? pitch - 1 : pitch, 1.0), values_[column], token);
    };
    if (pitch >= 1) {
        for (size_t column = first; column < end; ++column) paintColumn(column, Token::Plot);
    } else {
        for (int x = area.left(); x < area.right(); ++x) paintBar(x, 1, values_[columnAt(x)], Token::Plot);
    }
    paintColumn(marked_, Token::Text);
}

void ColumnChart::paintLabels(QPainter& painter, double low, double high) const {
    const QRectF area = plot();
    painter.setFont(smallFont());
    painter.setPen(colour(Token::Muted));
    const QRectF beside(0, area.top() - 2, area.left() - 6, area.height() + 4);
    painter.drawText(beside, Qt::AlignTop | Qt::AlignRight, valueText(high));
    painter.drawText(beside, Qt::AlignBottom | Qt::AlignRight, valueText(low));
    const QRectF below(area.left(), area.bottom() + 3, area.width(), height() - area.bottom() - 3);
    painter.drawText(below, Qt::AlignLeft, numberText(static_cast<qint64>(first_)));
    painter.drawText(below, Qt::AlignHCenter, tr("Column"));
    painter.drawText(below, Qt::AlignRight, numberText(static_cast<qint64>(std::ceil(first_ + span_)) - 1));
}

}  // namespace qs::ui
