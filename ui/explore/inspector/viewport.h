#pragma once

#include <QRectF>

#include "analysis/heat_map.h"

namespace qs::ui {

/// The part of a matrix that is on screen. Zoomed out, the matrix is stretched to fill the screen; zooming in
/// narrows its longer side first, until weights are square.
class Viewport {
public:
    /// Shows all of `bounds`.
    void reset(const analysis::Region& bounds);
    void resize(const QSizeF& screen);
    /// Keeps the weight under `anchor` where it is.
    void zoom(double factor, const QPointF& anchor);
    void pan(const QPointF& pixels);
    /// Pans as little as it takes.
    void reveal(const analysis::Position& weight);

    const analysis::Region& bounds() const { return bounds_; }
    /// The weights that are on screen, wholly or in part.
    analysis::Region visible() const;
    QRectF onScreen(const analysis::Region& region) const;
    analysis::Position weightAt(const QPointF& pixel) const;

private:
    double widestScale() const;
    /// Columns and rows on screen.
    QSizeF span() const;
    QPointF inWeights(const QPointF& pixels) const;
    void moveTo(const QPointF& corner);

    analysis::Region bounds_;
    QSizeF screen_{1, 1};
    double zoom_ = 1;
    QPointF corner_;  ///< The top left column and row, counted from the bounds'.
};

}  // namespace qs::ui
