#pragma once

#include <QWidget>

#include "analysis/statistics.h"

namespace qs::ui {

/// Two histograms over the same range: the first filled, and the second as a line over it.
class OverlayChart : public QWidget {
    Q_OBJECT
public:
    OverlayChart();

    /// Empty ones leave it blank.
    void setHistograms(analysis::Histogram filled, const QColor& fill, analysis::Histogram outlined,
                       const QColor& line);
    void setLogarithmic(bool logarithmic);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QPolygonF outlineOf(const analysis::Histogram& histogram, const QRectF& plot, uint64_t fullest) const;

    analysis::Histogram filled_;
    analysis::Histogram outlined_;
    QColor fill_;
    QColor line_;
    bool logarithmic_ = false;
};

}  // namespace qs::ui
