#include "compare/tensors/weights_tab.h"

#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "compare/tensors/amount_view.h"
#include "compare/tensors/histogram_pane.h"

namespace qs::ui {
namespace {

using compare::TensorDiff;
using compare::WeightError;

QList<TableColumn> tableColumns() {
    const auto figure = [](const QString& title, const QString& tip) {
        return TableColumn{title, 11, tip, true};
    };
    return {
        {.title = WeightsTab::tr("Tensor"), .digits = 24, .fixedFont = true, .stretches = true},
        {WeightsTab::tr("Types"), 14},
        figure(WeightsTab::tr("Relative"), WeightsTab::tr("The RMSE over the reference's root mean square.")),
        figure(WeightsTab::tr("RMSE"), WeightsTab::tr("The root mean square of the difference.")),
        figure(WeightsTab::tr("Maximum"), WeightsTab::tr("The largest difference of one weight.")),
        figure(WeightsTab::tr("Cosine"), WeightsTab::tr("1 if the two point the same way."))};
}

QString typesOf(const TensorDiff& tensor) {
    const auto name = [](const std::string& type) {
        return type.empty() ? WeightsTab::tr("none") : fromUtf8(type);
    };
    return tensor.typeA == tensor.typeB ? name(tensor.typeA)
                                        : name(tensor.typeA) + u" → "_qs + name(tensor.typeB);
}

QString warningOf(const TensorDiff& tensor) {
    if (!tensor.error) return fromUtf8(tensor.whyNot);
    if (tensor.error->nonFinite == 0) return {};
    return WeightsTab::tr("Left out for NaN or Inf: %1.")
        .arg(numberText(static_cast<qint64>(tensor.error->nonFinite)));
}

QString describe(const TensorDiff& tensor) {
    QStringList facts{typesOf(tensor)};
    if (const auto& error = tensor.error) {
        facts << WeightsTab::tr("relative %1").arg(valueText(error->relative))
              << WeightsTab::tr("RMSE %1").arg(valueText(error->rmse))
              << WeightsTab::tr("maximum %1").arg(valueText(error->maxError))
              << WeightsTab::tr("cosine %1").arg(decimalText(error->cosine, 6));
    }
    if (const QString warning = warningOf(tensor); !warning.isEmpty()) facts << warning;
    return joinFacts(facts);
}

TableRowsPtr rowsOf(const compare::WeightDiff& diff) {
    double largest = 0;
    for (const TensorDiff& tensor : diff.tensors) {
        if (tensor.error && std::isfinite(tensor.error->relative))
            largest = std::max(largest, tensor.error->relative);
    }
    std::vector<TextRows::Row> rows;
    for (const TensorDiff& tensor : diff.tensors) {
        const WeightError error = tensor.error.value_or(WeightError{0, 0, NAN, NAN, NAN, NAN});
        rows.push_back({{fromUtf8(tensor.name)},
                        {typesOf(tensor), NAN, warningOf(tensor)},
                        {valueText(error.relative), error.relative, {}, error.relative / largest},
                        TextRows::figure(error.rmse),
                        TextRows::figure(error.maxError),
                        {decimalText(error.cosine, 6), error.cosine}});
    }
    return std::make_shared<TextRows>(tableColumns(), std::move(rows));
}

QStringList figureNames() {
    return {WeightsTab::tr("Relative"), WeightsTab::tr("RMSE"), WeightsTab::tr("Maximum"),
            WeightsTab::tr("1 − cosine")};
}

/// `figure` is an index into figureNames().
AmountView::Amount amountOf(const TensorDiff& tensor, int figure) {
    if (!tensor.error) return {NAN, Mark::Hatched, describe(tensor)};
    const WeightError& error = *tensor.error;
    const double figures[] = {error.relative, error.rmse, error.maxError, 1 - error.cosine};
    const Mark mark = error.nonFinite > 0 ? Mark::Cross : error.maxError == 0 ? Mark::Dash : Mark::None;
    return {error.maxError == 0 ? 0 : figures[figure], mark, describe(tensor)};
}

}  // namespace

WeightsTab::WeightsTab(Jobs& jobs, Lineup& lineup)
    : lineup_(lineup),
      title_(makeLine({}, "heading")),
      figure_(new Segments(tr("Figure on the map"), figureNames())),
      view_(new AmountView(jobs, tr("Weight error"), tableColumns())),
      body_(new NoteOr(view_)),
      histograms_(new HistogramPane(jobs, lineup)),
      lane_(jobs) {
    QHBoxLayout* head = makeRow();
    head->addWidget(title_, 1);
    head->addWidget(figure_);
    head->addWidget(view_->switcher());
    QHBoxLayout* row = makeRow(this);
    QVBoxLayout* left = addCard(row, 7);
    left->addLayout(head);
    left->addWidget(body_, 1);
    addCard(row, 3)->addWidget(histograms_);

    connect(view_->switcher(), &Segments::chosenChanged, figure_, &QWidget::setHidden);
    connect(figure_, &Segments::chosenChanged, this, &WeightsTab::refresh);
    connect(view_, &AmountView::selectionChanged, this, &WeightsTab::showTensor);
    connect(&lineup, &Lineup::selectionChanged, this, &WeightsTab::refresh);
    connect(&lineup, &Lineup::variantsChanged, this, [this] {
        lane_.abandon();
        std::erase_if(results_, [this](const Result& result) {
            const auto isOf = [&](const Entry& entry) { return entry.model == result.variant; };
            return std::ranges::none_of(lineup_.entries(), isOf) ||
                   result.reference != lineup_.entries()[0].model;
        });
    });
}

const WeightsTab::Result* WeightsTab::resultFor(size_t variant) const {
    const auto found = std::ranges::find(results_, lineup_.entries()[variant].model, &Result::variant);
    return found == results_.end() ? nullptr : &*found;
}

void WeightsTab::showEvent(QShowEvent*) {
    refresh();
}

void WeightsTab::refresh() {
    if (!isVisible()) return;
    title_->setText(tr("Weight error"));
    const size_t index = lineup_.selected();
    if (index == 0) return showNote(tr("Select a variant other than the reference."));
    if (const std::string& obstacle = lineup_.headers().facts[index].obstacles.weights; !obstacle.empty())
        return showNote(fromUtf8(obstacle));
    if (const Result* result = resultFor(index)) return showResult(*result);
    measure();
}

void WeightsTab::showNote(const QString& note) {
    body_->setNote(note);
    histograms_->showTensor({}, {});
}

void WeightsTab::measure() {
    showNote(tr("Comparing the weights…"));
    const std::pair files(lineup_.entries()[0].model, lineup_.entries()[lineup_.selected()].model);
    if (std::exchange(measuring_, files) == files && lane_.busy()) return;
    lane_.start(
        tr("Comparing the weights…"),
        [files](const Progress& progress) {
            const auto diff =
                freedInBackground(compare::diffWeights(*files.first->file, *files.second->file, progress));
            return Result{files.first, files.second, diff, rowsOf(*diff)};
        },
        [this](const Result& result) {
            results_.push_back(result);
            refresh();
        },
        [this, files](const Failure& failure) {
            if (lineup_.entries()[lineup_.selected()].model != files.second) return;
            showNote(failure.kind == Failure::Kind::Cancelled
                         ? tr("Stopped. Open this tab again to start over.")
                         : failure.text);
        });
}

void WeightsTab::showResult(const Result& result) {
    const QString label = lineup_.label(lineup_.selected());
    const auto& total = result.diff->total;
    title_->setText(total ? tr("Weights of %1 are %2 off %3")
                                .arg(label, valueText(100 * total->relative) + u" %"_qs, lineup_.label(0))
                          : tr("Weight error of %1").arg(label));
    AmountView::Content content{result.reference,
                                figureNames()[figure_->chosen()],
                                {},
                                {{Mark::Dash, tr("Identical")},
                                 {Mark::Cross, tr("Has NaN or Inf")},
                                 {Mark::Hatched, tr("Cannot be compared")}},
                                result.rows};
    for (const TensorDiff& tensor :
         std::span(result.diff->tensors).first(result.reference->file->tensors().size()))
        content.amounts.push_back(amountOf(tensor, figure_->chosen()));
    body_->setNote({});
    view_->setContent(std::move(content));
}

void WeightsTab::showTensor() {
    const Result* result = resultFor(lineup_.selected());
    if (!result) return;
    const auto tensor =
        std::ranges::find(result->diff->tensors, view_->selectedTensor().toStdString(), &TensorDiff::name);
    if (tensor == result->diff->tensors.end()) return histograms_->showTensor({}, {});
    histograms_->showTensor(view_->selectedTensor(), describe(*tensor));
}

}  // namespace qs::ui
