#pragma once

#include <QImage>

#include "analysis/heat_map.h"

namespace qs::ui {

class Viewport;

/// A heat map in colour. Hue gives the sign, and strength runs from the map's smallest magnitude to its
/// largest.
class HeatPicture {
public:
    /// For any thread.
    explicit HeatPicture(analysis::HeatMap map);

    const analysis::HeatMap& map() const { return map_; }
    float weakest() const { return weakest_; }
    float strongest() const { return strongest_; }
    bool hasNonFinite() const { return hasNonFinite_; }
    /// The cell that holds a weight, or the nearest one.
    QPoint cellOf(const analysis::Position& weight) const;
    float valueAt(const QPoint& cell) const { return map_.cells[cell.y() * map_.width + cell.x()]; }

    /// With each weight's number, where there is room.
    void paint(QPainter& painter, const Viewport& viewport) const;

private:
    analysis::HeatMap map_;
    float weakest_ = 0;
    float strongest_ = 0;
    bool hasNonFinite_ = false;
    QImage shades_;  ///< Indexed, so that the colours can follow the look.
};

/// From -1 to 1.
QColor heatColour(double strength);

}  // namespace qs::ui
