#include "explore/inspector/block_chart.h"

#include <QPainter>
#include <cmath>

#include "common/gestures.h"
#include "common/theme.h"

namespace qs::ui {

BlockChart::BlockChart() {
    setAccessibleName(tr("Values of the block"));
    const auto* gestures = new Gestures(this, this);
    connect(gestures, &Gestures::clicked, this, [this](QPointF place) {
        if (!block_.values.empty()) emit chosen(indexAt(place));
    });
    connect(gestures, &Gestures::stepped, this, [this](int right, int) {
        if (marked_ + right < block_.values.size()) emit chosen(marked_ + right);
    });
    connect(gestures, &Gestures::hovered, this, [this](std::optional<QPointF> place) {
        if (!block_.values.empty()) emit hovered(place ? std::optional(indexAt(*place)) : std::nullopt);
    });
}

void BlockChart::setBlock(const analysis::Block& block, size_t marked) {
    block_ = block;
    marked_ = marked;
    update();
}

size_t BlockChart::indexAt(const QPointF& place) const {
    const auto count = static_cast<double>(block_.values.size());
    return static_cast<size_t>(std::clamp(place.x() / width() * count, 0.0, count - 1));
}

void BlockChart::paintEvent(QPaintEvent*) {
    const std::vector<double>& values = block_.values;
    if (values.empty()) return;
    double low = 0;
    double high = 0;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        low = std::min(low, value / 2);
        high = std::max(high, value / 2);
    }
    if (low == high) low = -(high = 1);
    const auto levelOf = [&](double value) { return 2 + (high - value / 2) / (high - low) * (height() - 4); };
    const double pitch = static_cast<double>(width()) / static_cast<double>(values.size());
    const double margin = pitch > 3 ? pitch / 8 : 0;

    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(QRectF(marked_ * pitch, 0, pitch, height()).adjusted(-1, 0, 1, 0), colour(Token::Bar));
    painter.fillRect(QRectF(0, levelOf(0) - 0.5, width(), 1),
                     colour(hasFocus() ? Token::Link : Token::Outline));
    for (size_t index = 0; index < values.size(); ++index) {
        const bool finite = std::isfinite(values[index]);
        const bool oddGroup = index * block_.scales.size() / values.size() % 2 == 1;
        const Token token = !finite            ? Token::Warning
                            : index == marked_ ? Token::Text
                            : oddGroup         ? Token::PlotSoft
                                               : Token::Plot;
        const QRectF bar(QPointF(index * pitch + margin, finite ? levelOf(values[index]) : 0),
                         QPointF((index + 1) * pitch - margin, finite ? levelOf(0) : height()));
        painter.fillRect(bar.normalized(), colour(token));
    }
}

}  // namespace qs::ui
