#pragma once

#include <QWidget>

#include "explore/map/fill.h"

namespace qs::ui {

/// Says what colours and marks stand for. It wraps once; what does not fit then is in its tooltip.
class Legend : public QWidget {
    Q_OBJECT
public:
    struct Entry {
        QString text;
        Fill fill = {};
        /// With these, the entry shows amountColour()'s scale between them instead of a swatch.
        QString low = {};
        QString high = {};
    };

    /// Where to stop listing: a damaged file can name a type for each tensor.
    static constexpr size_t mostEntries = 100;

    explicit Legend(const QString& accessibleName);

    const std::vector<Entry>& entries() const { return entries_; }
    void setEntries(std::vector<Entry> entries);

    /// For a picture, which has room for many more lines.
    int wholeHeight(int width) const;
    void paintWhole(QPainter& painter, int width) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    std::vector<QRect> arrange(int width, int lines) const;
    int heightOf(int width, int lines) const;
    void paint(QPainter& painter, int width, int lines) const;

    std::vector<Entry> entries_;
};

}  // namespace qs::ui
