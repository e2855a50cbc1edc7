#pragma once

#include <QWidget>
#include <optional>
#include <vector>

namespace qs::ui {

/// A bar for each column of a tensor. Where several share a pixel it shows the largest, so no peak is lost.
class ColumnChart : public QWidget {
    Q_OBJECT
public:
    ColumnChart();

    /// None may be negative. The marker starts on the largest. Without any, `note` is shown.
    void setValues(std::vector<float> values, const QString& note = {});
    const std::vector<float>& values() const { return values_; }
    void setLogarithmic(bool logarithmic);

signals:
    /// The column under the pointer, or else the marked one.
    void pointedAt(size_t column);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QRectF plot() const;
    double positionAt(double x) const;
    size_t columnAt(double x) const;
    void setView(double first, double span);
    void mark(size_t column);
    void paintLabels(QPainter& painter, double low, double high) const;

    std::vector<float> values_;
    QString note_;
    bool logarithmic_ = false;
    size_t marked_ = 0;
    // The part on show, in columns.
    double first_ = 0;
    double span_ = 0;
};

}  // namespace qs::ui
