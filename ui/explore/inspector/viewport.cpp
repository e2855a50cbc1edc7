#include "explore/inspector/viewport.h"

#include <algorithm>
#include <cmath>

namespace qs::ui {
namespace {

/// Wide enough for a weight's number.
constexpr double largestWeightPixels = 58;

/// The weight at `place` along a side of `size`.
uint64_t indexAt(double place, uint64_t size) {
    return std::min(static_cast<uint64_t>(std::max(place, 0.0)), size - 1);
}

}  // namespace

void Viewport::reset(const analysis::Region& bounds) {
    bounds_ = bounds;
    zoom_ = 1;
    corner_ = {};
}

void Viewport::resize(const QSizeF& screen) {
    screen_ = screen.expandedTo({1, 1});
    zoom(1, {});
}

double Viewport::widestScale() const {
    return std::max(bounds_.columns / screen_.width(), bounds_.rows / screen_.height());
}

QSizeF Viewport::span() const {
    return (screen_ * (widestScale() / zoom_)).boundedTo(QSizeF(bounds_.columns, bounds_.rows));
}

QPointF Viewport::inWeights(const QPointF& pixels) const {
    return {pixels.x() * span().width() / screen_.width(), pixels.y() * span().height() / screen_.height()};
}

void Viewport::moveTo(const QPointF& corner) {
    corner_ = {std::clamp(corner.x(), 0.0, bounds_.columns - span().width()),
               std::clamp(corner.y(), 0.0, bounds_.rows - span().height())};
}

void Viewport::zoom(double factor, const QPointF& anchor) {
    const QPointF held = corner_ + inWeights(anchor);
    zoom_ = std::max(1.0, std::min(zoom_ * factor, widestScale() * largestWeightPixels));
    moveTo(held - inWeights(anchor));
}

void Viewport::pan(const QPointF& pixels) {
    moveTo(corner_ - inWeights(pixels));
}

void Viewport::reveal(const analysis::Position& weight) {
    const QPointF place(weight.column - bounds_.column, weight.row - bounds_.row);
    moveTo({std::min(std::max(corner_.x(), place.x() + 1 - span().width()), place.x()),
            std::min(std::max(corner_.y(), place.y() + 1 - span().height()), place.y())});
}

analysis::Region Viewport::visible() const {
    const analysis::Position first = weightAt({0, 0});
    const analysis::Position last = weightAt({screen_.width() - 1e-6, screen_.height() - 1e-6});
    return {first.row, first.column, last.row - first.row + 1, last.column - first.column + 1};
}

QRectF Viewport::onScreen(const analysis::Region& region) const {
    const QPointF perPixel = inWeights({1, 1});
    return {(region.column - bounds_.column - corner_.x()) / perPixel.x(),
            (region.row - bounds_.row - corner_.y()) / perPixel.y(), region.columns / perPixel.x(),
            region.rows / perPixel.y()};
}

analysis::Position Viewport::weightAt(const QPointF& pixel) const {
    const QPointF place = corner_ + inWeights(pixel);
    return {bounds_.row + indexAt(place.y(), bounds_.rows),
            bounds_.column + indexAt(place.x(), bounds_.columns)};
}

}  // namespace qs::ui
