#include "explore/inspector/importance_section.h"

#include <numeric>

#include "common/texts.h"
#include "common/widgets.h"
#include "explore/importance/column_chart.h"
#include "explore/inspector/matrix_picker.h"

namespace qs::ui {

ImportanceSection::ImportanceSection()
    : Section(tr("Importance")),
      matrix_(new MatrixPicker(tr("Expert whose importance is shown"))),
      chart_(new ColumnChart),
      summary_(makeLine({}, "caption")),
      caption_(makeLine({}, "caption")) {
    QPushButton* logarithmic = makeToggle(tr("Log"));
    logarithmic->setAccessibleName(tr("Logarithmic importance"));
    logarithmic->setToolTip(tr("A logarithmic scale, on which small values show too"));
    chart_->setAccessibleName(tr("Importance of each column"));
    chart_->setAccessibleDescription(ShownImportance::explanation());
    chart_->setMinimumHeight(80);
    summary_->setObjectName("importanceSummary");
    caption_->setObjectName("importanceCaption");
    controls()->addWidget(matrix_);
    controls()->addWidget(logarithmic);
    body()->addWidget(summary_);
    body()->addWidget(chart_, 1);
    body()->addWidget(caption_);

    connect(logarithmic, &QPushButton::toggled, chart_, &ColumnChart::setLogarithmic);
    connect(matrix_, &QSpinBox::valueChanged, this, &ImportanceSection::showColumns);
    connect(chart_, &ColumnChart::pointedAt, this, &ImportanceSection::describe);
    logarithmic->setChecked(true);
    hide();
}

void ImportanceSection::setSubject(const Subject& subject, ShownImportancePtr importance) {
    importance_ = std::move(importance);
    profile_ = subject && importance_ ? importance_->of(subject.index) : nullptr;
    setVisible(importance_ != nullptr);
    matrix_->offer(subject, profile_ ? profile_->matrices : 1);
    showColumns();
}

void ImportanceSection::showColumns() {
    summary_->clear();
    caption_->clear();
    if (!profile_) return chart_->setValues({}, tr("The matrix has nothing for this tensor."));
    const std::optional<int> matrix = matrix_->chosen();
    std::vector<float> columns = matrix ? profile_->columnsOf(*matrix) : profile_->columns;
    if (columns.empty()) return chart_->setValues({}, tr("No token of the text reached this expert."));

    mean_ = std::reduce(columns.begin(), columns.end(), 0.0) / static_cast<double>(columns.size());
    QStringList facts{matrix ? tr("Mean %1").arg(valueText(mean_)) : ShownImportance::describe(*profile_)};
    // The legacy form does not count each expert's tokens.
    if (matrix && profile_->sums->counts.size() > 1)
        facts << tr("%1 tokens").arg(valueText(profile_->inputsOf(*matrix), 6));
    summary_->setText(joinFacts(facts));
    chart_->setValues(std::move(columns));
}

void ImportanceSection::describe(size_t column) {
    const double value = chart_->values()[column];
    caption_->setText(
        tr("Column %1: %2 · %3 × the mean")
            .arg(numberText(static_cast<qint64>(column)), valueText(value), valueText(value / mean_)));
}

}  // namespace qs::ui
