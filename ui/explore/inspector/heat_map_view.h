#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "explore/inspector/heat_picture.h"
#include "explore/inspector/subject.h"
#include "explore/inspector/viewport.h"

namespace qs::ui {

/// A matrix of weights, from the whole of it down to single ones, with a marker on one weight and a legend.
class HeatMapView : public QWidget {
    Q_OBJECT
public:
    explicit HeatMapView(Jobs& jobs);

    /// Shows all of `bounds`, and marks its largest weight.
    void setSubject(const Subject& subject, const analysis::Region& bounds);
    void mark(const analysis::Position& weight);
    /// Null until the first one is ready.
    const HeatPicture* picture() const { return detail_ ? detail_.get() : overview_.get(); }

signals:
    void marked(const analysis::Position& weight);
    /// What is under the pointer, or else what is on screen.
    void described(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    using PicturePtr = std::shared_ptr<const HeatPicture>;
    QRect plot() const;
    void zoom(double factor, const std::optional<QPointF>& place);
    void step(int right, int down);
    void markLargest(const analysis::Region& region);
    void refresh();
    void adopt(const PicturePtr& picture);
    void describe(const std::optional<QPointF>& place);
    void paintMarker(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;

    Subject subject_;
    Viewport viewport_;
    PicturePtr overview_;  ///< Of the whole bounds. It stands in wherever the detail has not caught up.
    PicturePtr detail_;
    std::optional<analysis::Position> marker_;
    QString note_;
    bool moved_ = false;  ///< Since the picture now being made was asked for.
    JobLane pictureLane_;
    JobLane markerLane_;
};

}  // namespace qs::ui
