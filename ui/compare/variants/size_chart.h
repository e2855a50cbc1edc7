#pragma once

#include <QWidget>

#include "compare/quality.h"

namespace qs::ui {

/// Size across and divergence up, on a logarithmic scale, with a bar of two standard errors each way.
class SizeChart : public QWidget {
    Q_OBJECT
public:
    struct Point {
        size_t variant;
        QString label;
        QColor colour;
        uint64_t bytes;
        compare::Estimate divergence;
        bool recommended;
    };

    SizeChart();

    void setPoints(std::vector<Point> points);

signals:
    void picked(size_t variant);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF plot() const;
    QPointF placeOf(double bytes, double divergence) const;
    QPointF placeOf(const Point& point) const;
    void paintAxes(QPainter& painter) const;
    void paintLabels(QPainter& painter) const;

    std::vector<Point> points_;  ///< Smallest first.
    double leastBytes_ = 0;
    double mostBytes_ = 0;
    int lowestDecade_ = 0;
    int highestDecade_ = 0;
};

}  // namespace qs::ui
