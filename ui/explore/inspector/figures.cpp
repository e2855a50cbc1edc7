#include "explore/inspector/figures.h"

#include <QGridLayout>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

Figures::Figures() {
    const QList<std::pair<QString, QString>> figures = {
        {tr("Mean"), tr("The average of all finite values.")},
        {tr("Std dev"), tr("The standard deviation: how far values typically lie from the mean.")},
        {tr("Min"), tr("The lowest finite value.")},
        {tr("Max"), tr("The highest finite value.")},
        {tr("Kurtosis"), tr("How heavy the tails are. A bell curve has 0, and outliers raise it.")},
        {tr("Outlier"),
         tr("How many standard deviations the furthest value lies from the mean. Tensors with far "
            "outliers lose more when quantized.")},
        {tr("Zeros"), tr("The share of values that are exactly zero.")},
        {tr("NaN, Inf"),
         tr("Values that are not a number, and infinite ones. The other figures leave them out.")}};
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(0);
    grid->setVerticalSpacing(3);
    grid->setColumnMinimumWidth(2, 2 * gap);
    for (int index = 0; index < figures.size(); ++index) {
        QLabel* name = makeLabel(figures[index].first, "muted");
        name->setToolTip(plainToolTip(figures[index].second));
        QLabel* value = values_.emplace_back(makeLine());
        value->setAccessibleName(figures[index].first);
        value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        const int column = index % 2 * 3;
        grid->addWidget(name, index / 2, column);
        grid->addWidget(value, index / 2, column + 1);
        grid->setColumnStretch(column + 1, 1);
    }
}

void Figures::setStatistics(const std::optional<analysis::Statistics>& statistics) {
    QStringList texts(values_.size(), u"…"_qs);
    const uint64_t odd = statistics ? statistics->nans + statistics->infinities : 0;
    if (statistics) {
        const analysis::Statistics& s = *statistics;
        const double outlier = s.outlierDistance();
        texts = {valueText(s.mean, 4),
                 valueText(s.deviation, 4),
                 valueText(s.min, 4),
                 valueText(s.max, 4),
                 valueText(s.kurtosis),
                 std::isnan(outlier) ? valueText(outlier) : tr("%1 σ").arg(valueText(outlier)),
                 percentText(s.zeros, s.finite + odd),
                 odd == 0 ? numberText(0)
                          : joinFacts({numberText(static_cast<qint64>(s.nans)),
                                       numberText(static_cast<qint64>(s.infinities))})};
    }
    for (int index = 0; index < texts.size(); ++index) values_[index]->setText(texts[index]);
    changeRole(values_.back(), odd > 0 ? "warning" : "");
}

}  // namespace qs::ui
