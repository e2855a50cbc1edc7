#pragma once

#include "explore/map/precision_map.h"

namespace qs::ui {

/// A precision map that is painted on: by dragging, or with Space over what the keys have selected.
class PaintMap : public PrecisionMap {
    Q_OBJECT
public:
    PaintMap();

    void setPaintable(bool paintable);

signals:
    /// Before the first painted() of a drag or a key.
    void strokeBegan();
    void painted(const std::vector<int>& tensors);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool isLabel(const Target& target) const;
    void paintUpTo(QPoint position);

    bool paintable_ = false;
    QPoint last_;
    bool paintsLabels_ = false;  ///< In this drag.
    Tensors selection_;
};

}  // namespace qs::ui
