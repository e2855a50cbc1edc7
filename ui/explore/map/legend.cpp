#include "explore/map/legend.h"

#include <QPainter>

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr int linesShown = 2;
constexpr int linesInPicture = 12;
constexpr int spacing = 16;
constexpr int padding = 6;
constexpr int swatchSide = 10;
constexpr int scaleWidth = 140;

int widthOf(const Legend::Entry& entry, const QFontMetrics& metrics) {
    if (entry.low.isEmpty()) return swatchSide + padding + metrics.horizontalAdvance(entry.text);
    return metrics.horizontalAdvance(entry.text + entry.low + entry.high) + scaleWidth + 4 * padding;
}

void paintEntry(QPainter& painter, QRect line, const Legend::Entry& entry) {
    const auto take = [&](int width) {
        const QRect area(line.left(), line.top() + (line.height() - swatchSide) / 2, width, swatchSide);
        line.setLeft(line.left() + width + padding);
        return area;
    };
    const auto write = [&](const QString& text, Token token) {
        painter.setPen(colour(token));
        painter.drawText(line, Qt::AlignVCenter | Qt::TextDontClip, text);
        take(painter.fontMetrics().horizontalAdvance(text));
    };
    if (entry.low.isEmpty()) {
        paintFill(painter, take(swatchSide), entry.fill);
        return write(entry.text, Token::Muted);
    }
    write(entry.text, Token::Text);
    take(0);
    write(entry.low, Token::Muted);
    const QRect scale = take(scaleWidth);
    QLinearGradient gradient(scale.topLeft(), scale.topRight());
    for (int step = 0; step <= 20; ++step) gradient.setColorAt(step / 20.0, amountColour(step / 20.0));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(gradient);
    painter.drawRoundedRect(scale, 2.5, 2.5);
    write(entry.high, Token::Muted);
}

}  // namespace

Legend::Legend(const QString& accessibleName) {
    setAccessibleName(accessibleName);
    setFont(smallFont());
    setEntries({});
}

void Legend::setEntries(std::vector<Entry> entries) {
    entries_ = std::move(entries);
    QStringList texts;
    for (const Entry& entry : entries_) {
        texts << (entry.low.isEmpty() ? entry.text
                                      : tr("%1 from %2 to %3").arg(entry.text, entry.low, entry.high));
    }
    setAccessibleDescription(joinFacts(texts));
    setToolTip(texts.isEmpty() ? QString() : plainToolTip(texts.join(u'\n')));
    setFixedHeight(heightOf(width(), linesShown));
    update();
}

std::vector<QRect> Legend::arrange(int width, int lines) const {
    const QFontMetrics metrics = fontMetrics();
    std::vector<QRect> areas;
    QPoint next;
    for (const Entry& entry : entries_) {
        const QSize size(widthOf(entry, metrics), metrics.height() + 2);
        if (next.x() > 0 && next.x() + size.width() + spacing > width) {
            if (--lines == 0) break;
            next = {0, next.y() + size.height()};
        }
        areas.emplace_back(next, size);
        next.rx() += size.width() + spacing;
    }
    return areas;
}

int Legend::heightOf(int width, int lines) const {
    return entries_.empty() ? 0 : arrange(width, lines).back().bottom() + 1;
}

void Legend::paint(QPainter& painter, int width, int lines) const {
    const std::vector<QRect> areas = arrange(width, lines);
    painter.setFont(font());
    for (size_t index = 0; index < areas.size(); ++index) paintEntry(painter, areas[index], entries_[index]);
    if (areas.size() == entries_.size()) return;
    painter.drawText(areas.back().translated(areas.back().width() + 4, 0), Qt::AlignVCenter, u"…"_qs);
}

int Legend::wholeHeight(int width) const {
    return heightOf(width, linesInPicture);
}

void Legend::paintWhole(QPainter& painter, int width) const {
    paint(painter, width, linesInPicture);
}

void Legend::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paint(painter, width(), linesShown);
}

void Legend::resizeEvent(QResizeEvent*) {
    setFixedHeight(heightOf(width(), linesShown));
}

}  // namespace qs::ui
