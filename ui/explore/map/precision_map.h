#pragma once

#include <cmath>

#include "explore/map/map_grid.h"
#include "explore/map/tensor_view.h"

namespace qs::ui {

/// Layers across and roles down, with the tensors outside the layers below them.
class PrecisionMap : public TensorView {
    Q_OBJECT
public:
    PrecisionMap();

protected:
    void rebuild() override;
    int arrange(QSize room) override;
    void paint(QPainter& painter, const Scene& scene) const override;
    Target targetAt(QPoint position) const override;
    QRect areaOf(int tensor) const override;
    int neighbour(int tensor, int key) const override;
    Tensors between(int from, int to) const override { return grid_.between(from, to); }
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// A band's place. Its layer numbers are above `top`.
    struct Frame {
        int top;
        int bottom;
        int left;
        double columnWidth;
        int rowHeight;

        int leftOf(int column) const { return left + static_cast<int>(std::ceil(column * columnWidth)); }
        int columnAt(int x) const { return x < left ? -1 : static_cast<int>((x - left) / columnWidth); }
    };

    const gguf::Place& placeOf(int tensor) const { return model().structure.places[tensor]; }
    int bandAt(int y) const;
    QRect cellArea(const MapGrid::Cell& cell) const;
    /// The numbers stay in sight while their band scrolls past `visibleTop`.
    QRect numbersArea(int band, int visibleTop) const;
    /// -1 past the end of a wrapped stack.
    int layerAt(const MapGrid::Band& band, int column) const;
    /// All tensors of the stack with the same role, or in the same layer.
    Tensors sameRole(int tensor) const;
    Tensors sameLayer(int band, int column) const;

    void paintLine(QPainter& painter, int line, const Scene& scene) const;
    void paintNumbers(QPainter& painter, int band, const Scene& scene) const;

    MapGrid grid_;
    std::vector<Frame> frames_;  ///< One for each band.
    bool namesStacks_ = false;
    int widestLabel_ = 0;
    int widestLoose_ = 0;
    int labelWidth_ = 0;
    int numbersHeight_ = 0;
};

}  // namespace qs::ui
