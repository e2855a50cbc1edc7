#pragma once

#include <QWidget>

class QLabel;
class QMenu;
class QPushButton;

namespace qs::ui {

class Lineup;
class Measurement;
class Runner;
class SizeChart;
class VariantTable;
struct Services;

/// The top of the Compare page: the variants, their quality, the recommendation and the chart.
class VariantsPanel : public QWidget {
    Q_OBJECT
public:
    VariantsPanel(Services& services, Lineup& lineup, Measurement& measurement, Runner& runner);

    /// With room for every row and the recommendation.
    int wantedHeight() const;
    /// Measures, or stops measuring.
    QAction* measureAction() const { return measure_; }

private:
    QLayout* makeToolbar();
    void fillAddMenu(QMenu* menu);
    void fillTextMenu(QMenu* menu);
    void fillContextMenu(QMenu* menu);
    void refresh();
    void showAdvice();

    Services& services_;
    Lineup& lineup_;
    Measurement& measurement_;
    Runner& runner_;
    QLabel* title_;
    QLabel* advice_;
    QLabel* notes_;
    QPushButton* context_;
    QPushButton* text_;
    QPushButton* measureButton_;
    QAction* measure_;
    VariantTable* table_;
    SizeChart* chart_;
};

}  // namespace qs::ui
