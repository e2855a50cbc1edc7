#include "compare/tensors/histogram_pane.h"

#include "common/histogram_chart.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "compare/tensors/overlay_chart.h"
#include "compare/weights.h"
#include "explore/map/legend.h"

namespace qs::ui {
namespace {

constexpr size_t bins = 96;

}  // namespace

HistogramPane::HistogramPane(Jobs& jobs, const Lineup& lineup)
    : lineup_(lineup),
      name_(makeLine({}, "heading")),
      figures_(makeParagraph({}, "caption")),
      legend_(new Legend(tr("Legend of the histograms"))),
      values_(new OverlayChart),
      difference_(new HistogramChart),
      lane_(jobs) {
    values_->setAccessibleName(tr("Histograms of both tensors"));
    difference_->setAccessibleName(tr("Histogram of the difference"));
    QPushButton* logarithmic = makeToggle(tr("Log"));
    logarithmic->setAccessibleName(tr("Logarithmic counts"));
    connect(logarithmic, &QPushButton::toggled, values_, &OverlayChart::setLogarithmic);
    connect(logarithmic, &QPushButton::toggled, difference_, &HistogramChart::setLogarithmic);
    logarithmic->setChecked(true);  // Outliers set the range, and would leave the rest as one spike.
    QHBoxLayout* head = makeRow();
    head->addWidget(name_, 1);
    head->addWidget(logarithmic);

    auto* charts = new QWidget;
    QVBoxLayout* parts = makeColumn(charts, 0, 4);
    parts->addWidget(legend_);
    parts->addWidget(values_, 1);
    parts->addWidget(makeLabel(tr("Variant minus reference"), "caption"));
    parts->addWidget(difference_, 1);
    charts_ = new NoteOr(charts);
    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->addLayout(head);
    column->addWidget(figures_);
    column->addWidget(charts_, 1);
}

void HistogramPane::showTensor(const QString& name, const QString& figures) {
    name_->setText(name.left(200));
    figures_->setText(figures);
    if (name.isEmpty()) {
        lane_.abandon();
        return charts_->setNote(tr("The histograms of the selected tensor appear here."));
    }
    const size_t index = lineup_.selected();
    const QColor fill = lineup_.colourOf(0);
    const QColor line = lineup_.colourOf(index);
    legend_->setEntries({{lineup_.label(0), {fill}}, {lineup_.label(index), {line}}});
    values_->setHistograms({}, {}, {}, {});
    difference_->showNote(tr("Counting…"));
    charts_->setNote({});
    lane_.start(
        {},
        [reference = lineup_.entries()[0].model, variant = lineup_.entries()[index].model,
         tensor = name.toStdString()](const Progress& progress) {
            return compare::diffHistograms(*reference->file, *variant->file, tensor, bins, progress);
        },
        [this, fill, line](const compare::DiffHistograms& counted) {
            values_->setHistograms(counted.reference, fill, counted.variant, line);
            const analysis::Range& range = counted.difference.range;
            if (!(range.low < range.high)) return difference_->showNote(tr("No value differs."));
            difference_->setRange(range, range, false);
            difference_->setHistogram(counted.difference);
        },
        [this](const Failure& failure) { charts_->setNote(failure.text); });
}

}  // namespace qs::ui
