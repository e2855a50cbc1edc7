#pragma once

#include <QWidget>

class QMenu;
class QTableWidget;

namespace qs::ui {

class Lineup;
class Measurement;

/// A row for each variant, with what its header tells and what has been measured.
class VariantTable : public QWidget {
    Q_OBJECT
public:
    // clang-format off
    enum Column : uint8_t {
        Name, Cache, Size, Bits, Fit, Perplexity, Divergence, Median, Tail, SameTop, Speed, More
    };
    // clang-format on

    VariantTable(Lineup& lineup, const Measurement& measurement);

    /// The height that shows all rows.
    QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void showFigures();
    void showFacts(int row);
    void showQuality(int row);
    void fitColumns();
    void fillRowMenu(QMenu* menu, size_t row);
    void fillCacheMenu(QMenu* menu, size_t row, bool asCopy);

    Lineup& lineup_;
    const Measurement& measurement_;
    QTableWidget* table_;
};

}  // namespace qs::ui
