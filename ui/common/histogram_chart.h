#pragma once

#include <QWidget>
#include <optional>

#include "analysis/statistics.h"

namespace qs::ui {

/// A histogram that zooms and pans. This is the only door to Qt Charts, so that it can be replaced.
class HistogramChart : public QWidget {
    Q_OBJECT
public:
    HistogramChart();

    /// Forgets the bars, and says why there are none.
    void showNote(const QString& note);
    /// Zooming stays within `limits`. With `wholeNumbers`, each bin is one integer.
    void setRange(const analysis::Range& view, const analysis::Range& limits, bool wholeNumbers);
    const analysis::Range& view() const { return view_; }
    /// Its range need not be the one in view.
    void setHistogram(analysis::Histogram histogram);
    const analysis::Histogram& histogram() const { return histogram_; }
    void setLogarithmic(bool logarithmic);

signals:
    /// The user has zoomed or panned. Until new bars arrive, the old ones are stretched to fit.
    void viewMoved();
    /// A bin of histogram(), or none.
    void binHovered(std::optional<size_t> bin);

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool event(QEvent* event) override;

private:
    class Canvas;
    void moveView(double anchor, double factor, double shift);
    void hover(const std::optional<QPointF>& place);
    double shareAt(const QPointF& place) const;
    void redraw();

    Canvas* canvas_;
    analysis::Histogram histogram_;
    analysis::Range view_;
    analysis::Range limits_;
    bool wholeNumbers_ = false;
    bool logarithmic_ = false;
};

}  // namespace qs::ui
