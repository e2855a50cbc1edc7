#include "explore/inspector/histogram_section.h"

#include <numeric>

#include "common/histogram_chart.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

using analysis::Histogram;
using analysis::Quantity;
using analysis::Range;

/// Odd, so that zero lies inside the middle bar of a symmetric view.
constexpr size_t bins = 65;
/// A few outliers would squeeze all other values into one bar, so the first view spans this many deviations.
constexpr double bulkDeviations = 4.5;

/// Gives a single number some room on either side.
Range widened(const Range& range) {
    const double room = range.low < range.high ? 0 : range.low == 0 ? 1 : std::abs(range.low) / 2;
    return {range.low - room, range.high + room};
}

}  // namespace

HistogramSection::HistogramSection(Jobs& jobs)
    : Section(tr("Histogram")),
      quantities_(new Segments(tr("What the histogram counts"), {tr("Values"), tr("Codes"), tr("Scales")})),
      logarithmic_(makeToggle(tr("Log"))),
      chart_(new HistogramChart),
      caption_(makeLine({}, "caption")),
      lane_(jobs) {
    quantities_->setToolTip(plainToolTip(tr(
        "A quantized weight is stored as a small whole number, its code, which a scale turns into its value. "
        "Each group of weights shares one scale.")));
    logarithmic_->setToolTip(tr("A logarithmic scale, on which rare numbers show too"));
    chart_->setAccessibleName(tr("Histogram"));
    chart_->setMinimumHeight(80);
    caption_->setObjectName("histogramCaption");
    controls()->addWidget(quantities_);
    controls()->addWidget(logarithmic_);
    body()->addWidget(chart_, 1);
    body()->addWidget(caption_);

    connect(quantities_, &Segments::chosenChanged, this, &HistogramSection::start);
    connect(logarithmic_, &QPushButton::toggled, chart_, &HistogramChart::setLogarithmic);
    connect(chart_, &HistogramChart::viewMoved, this, [this] { count(chart_->view()); });
    connect(chart_, &HistogramChart::binHovered, this, &HistogramSection::describe);
}

Quantity HistogramSection::quantity() const {
    return static_cast<Quantity>(quantities_->chosen());
}

void HistogramSection::setSubject(const Subject& subject) {
    subject_ = subject;
    statistics_.reset();
    start();
}

void HistogramSection::setStatistics(const analysis::Statistics& statistics) {
    statistics_ = statistics;
    if (quantity() == Quantity::Values) start();
}

void HistogramSection::start() {
    lane_.abandon();
    chart_->showNote(tr("Counting…"));
    caption_->clear();
    if (!subject_) return;
    if (quantity() == Quantity::Values) return startValues();
    if (subject_.tensor().type->coding) return count(std::nullopt);
    chart_->showNote(
        tr("%1 is not quantized, so it has no codes or scales.").arg(fromUtf8(subject_.tensor().typeName)));
}

void HistogramSection::startValues() {
    if (!statistics_) return;
    const analysis::Statistics& all = *statistics_;
    if (all.finite == 0) return chart_->showNote(tr("No value is a finite number."));
    const Range limits = widened({all.min, all.max});
    const double reach = bulkDeviations * all.deviation;
    const Range bulk = {std::max(all.min, all.mean - reach), std::min(all.max, all.mean + reach)};
    chart_->setRange(bulk.low < bulk.high ? bulk : limits, limits, false);
    count(chart_->view());
}

void HistogramSection::count(const std::optional<Range>& range) {
    lane_.start(
        {},
        [subject = subject_, counted = quantity(), range](const Progress& progress) {
            return analysis::histogramOf(subject.file(), subject.tensor(), counted, bins, range, progress);
        },
        [this, range](Histogram histogram) {
            if (!range) {
                histogram.range = widened(histogram.range);
                chart_->setRange(histogram.range, histogram.range, quantity() == Quantity::Codes);
            }
            chart_->setHistogram(std::move(histogram));
            describe(std::nullopt);
        },
        [this](const Failure& failure) { chart_->showNote(failure.text); });
}

void HistogramSection::describe(const std::optional<size_t>& bin) {
    const Histogram& histogram = chart_->histogram();
    if (histogram.counts.empty()) return;
    const auto all = std::accumulate(histogram.counts.begin(), histogram.counts.end(), histogram.outside);
    const auto amount = [all](uint64_t count) {
        return tr("%1 (%2)").arg(numberText(static_cast<qint64>(count)), percentText(count, all));
    };
    if (!bin) {
        return caption_->setText(
            histogram.outside == 0
                ? tr("Scroll to zoom, drag to pan")
                : tr("%1 out of view · double-click for all").arg(amount(histogram.outside)));
    }
    const double low = histogram.edge(*bin);
    const QString place = quantity() == Quantity::Codes
                              ? tr("Code %1").arg(valueText(std::ceil(low)))
                              : tr("%1 to %2").arg(valueText(low, 4), valueText(histogram.edge(*bin + 1), 4));
    caption_->setText(tr("%1: %2").arg(place, amount(histogram.counts[*bin])));
}

}  // namespace qs::ui
