#include "chat/budget/live_chart.h"

#include <QPainter>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr std::chrono::duration<double> span{120};

/// `share(sample)` is the line's height, from 0 to 1.
template <class Share>
void paintLine(QPainter& painter, const QRectF& plot, const std::deque<MemorySample>& samples,
               const QPen& pen, Share share) {
    QPolygonF line;
    for (const MemorySample& sample : samples) {
        const double age = (samples.back().time - sample.time) / span;
        line << QPointF(plot.right() - age * plot.width(), plot.bottom() - share(sample) * plot.height());
    }
    painter.setPen(pen);
    painter.drawPolyline(line);
    if (pen.style() != Qt::SolidLine) return;
    painter.setBrush(pen.color());
    painter.drawEllipse(line.back(), 1.5, 1.5);
}

QPen solid(Token token) {
    return {colour(token), 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

}  // namespace

LiveChart::LiveChart() {
    setAccessibleName(tr("Memory over the last two minutes"));
    setToolTip(
        plainToolTip(tr("Solid lines are measured and dashed ones planned. The cache's line reaches the "
                        "top when the context is full.")));
    setMinimumHeight(fontMetrics().height() * 7 / 2);
    setMaximumHeight(fontMetrics().height() * 8);
}

void LiveChart::add(const MemorySample& sample) {
    samples_.push_back(sample);
    while (sample.time - samples_.front().time > span) samples_.pop_front();
    update();
}

void LiveChart::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setFont(smallFont());
    const QRect area = rect().adjusted(0, 0, 0, -painter.fontMetrics().height() - 1);
    painter.fillRect(0, area.bottom(), width(), 1, colour(Token::Border));
    painter.setPen(colour(Token::Muted));
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignLeft, tr("−2 min"));
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight, tr("now"));
    if (samples_.empty()) return paintNote(painter, area, tr("Starts once the model is loaded."));

    uint64_t most = 1;
    bool usedGpu = false;
    for (const MemorySample& sample : samples_) {
        const auto vram = sample.vram.value_or(MemorySample::Reading());
        most = std::max({most, sample.ram.measured, sample.ram.planned, vram.measured, vram.planned});
        usedGpu |= sample.vram.has_value();
    }
    const double top = 1.3 * static_cast<double>(most);
    painter.fillRect(0, 0, width(), 1, colour(Token::Border));
    painter.drawText(area.adjusted(0, 1, 0, 0), Qt::AlignTop, bytesText(static_cast<uint64_t>(top)));

    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF plot = QRectF(area).adjusted(1, 1, -3, -1);
    const auto paintPool = [&](Token token, auto reading) {
        paintLine(
            painter, plot, samples_, QPen(colour(token), 1, Qt::DashLine),
            [&](const MemorySample& sample) { return static_cast<double>(reading(sample).planned) / top; });
        paintLine(painter, plot, samples_, solid(token), [&](const MemorySample& sample) {
            return static_cast<double>(reading(sample).measured) / top;
        });
    };
    paintPool(Token::Program, [](const MemorySample& sample) { return sample.ram; });
    if (usedGpu) {
        paintPool(Token::Plot,
                  [](const MemorySample& sample) { return sample.vram.value_or(MemorySample::Reading()); });
    }
    paintLine(painter, plot, samples_, solid(Token::Cache), [](const MemorySample& sample) {
        return static_cast<double>(sample.cachedTokens) / sample.contextLength;
    });
}

}  // namespace qs::ui
