#include "explore/inspector/heat_picture.h"

#include <QPainter>
#include <cmath>

#include "common/texts.h"
#include "common/theme.h"
#include "explore/inspector/viewport.h"

namespace qs::ui {
namespace {

constexpr int steps = 127;
constexpr int nonFiniteShade = 255;

QList<QRgb> colourTable() {
    QList<QRgb> table;
    for (int step = -steps; step <= steps; ++step)
        table << heatColour(static_cast<double>(step) / steps).rgb();
    return table << colour(Token::Text).rgb();
}

/// The last of `parts` equal parts of a side that starts at or before `index`.
int partAt(uint64_t index, uint64_t start, uint64_t size, int parts) {
    const double place = static_cast<double>(std::clamp(index, start, start + size - 1) - start);
    return static_cast<int>(std::ceil((place + 1) * parts / static_cast<double>(size))) - 1;
}

}  // namespace

QColor heatColour(double strength) {
    // Bent, so that ordinary weights still show beside an outlier.
    return signedColour(std::copysign(std::pow(std::abs(strength), 0.7), strength));
}

HeatPicture::HeatPicture(analysis::HeatMap map)
    : map_(std::move(map)), weakest_(INFINITY), shades_(map_.width, map_.height, QImage::Format_Indexed8) {
    for (const float value : map_.cells) {
        hasNonFinite_ |= !std::isfinite(value);
        if (!std::isfinite(value)) continue;
        weakest_ = std::min(weakest_, std::abs(value));
        strongest_ = std::max(strongest_, std::abs(value));
    }
    // Single weights are shown against zero. Cells that each hold the largest of many never come near it.
    if (map_.cells.size() == map_.region.rows * map_.region.columns || weakest_ >= strongest_) weakest_ = 0;
    const double range = strongest_ > 0 ? strongest_ - weakest_ : 1;
    for (int y = 0; y < map_.height; ++y) {
        uchar* line = shades_.scanLine(y);
        for (int x = 0; x < map_.width; ++x) {
            const float value = valueAt({x, y});
            const double strength = std::copysign((std::abs(value) - weakest_) / range, value);
            line[x] = std::isfinite(value) ? steps + std::lround(strength * steps) : nonFiniteShade;
        }
    }
}

QPoint HeatPicture::cellOf(const analysis::Position& weight) const {
    const analysis::Region& region = map_.region;
    return {partAt(weight.column, region.column, region.columns, map_.width),
            partAt(weight.row, region.row, region.rows, map_.height)};
}

void HeatPicture::paint(QPainter& painter, const Viewport& viewport) const {
    // Only the cells on screen, as Qt cannot stretch a whole image a millionfold.
    const analysis::Region visible = viewport.visible();
    const QRect cells(cellOf({visible.row, visible.column}),
                      cellOf({visible.row + visible.rows - 1, visible.column + visible.columns - 1}));
    const auto boxOf = [&](const QPoint& cell) { return viewport.onScreen(map_.part(cell.x(), cell.y())); };
    QImage image = shades_.copy(cells);
    image.setColorTable(colourTable());
    const QRectF first = boxOf(cells.topLeft());
    if (first.width() < 24 && first.height() < 24) {
        return painter.drawImage(first.united(boxOf(cells.bottomRight())), image);
    }

    const bool numbered = map_.cells.size() == map_.region.rows * map_.region.columns &&
                          first.width() >= painter.fontMetrics().horizontalAdvance(u"−0.0888"_qs) &&
                          first.height() >= painter.fontMetrics().height();
    for (int y = 0; y < cells.height(); ++y) {
        for (int x = 0; x < cells.width(); ++x) {
            const QPoint cell = cells.topLeft() + QPoint(x, y);
            const QColor fill = image.pixelColor(x, y);
            painter.fillRect(boxOf(cell).intersected(painter.window()), fill);
            if (!numbered) continue;
            painter.setPen(qGray(fill.rgb()) > 128 ? Qt::black : Qt::white);
            painter.drawText(boxOf(cell), Qt::AlignCenter, weightText(valueAt(cell), 2));
        }
    }
}

}  // namespace qs::ui
