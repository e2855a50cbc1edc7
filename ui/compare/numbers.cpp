#include "compare/numbers.h"

#include <QCoreApplication>
#include <QLocale>
#include <cmath>

#include "common/texts.h"

namespace qs::ui {

QString decimalText(double value, int decimals) {
    if (!(std::abs(value) < 1e6)) return valueText(value);
    return QLocale().toString(value + 0.0, 'f', decimals).replace(u'-', u'−');
}

QString estimateText(const compare::Estimate& estimate) {
    if (!(estimate.error > 0)) return valueText(estimate.mean);
    const int decimals = static_cast<int>(std::clamp(1 - std::floor(std::log10(estimate.error)), 0.0, 6.0));
    return u"%1 ± %2"_qs.arg(decimalText(estimate.mean, decimals), decimalText(estimate.error, decimals));
}

QString shareText(double share) {
    return decimalText(100 * share, 1) + u" %"_qs;
}

QString addedBytesText(int64_t bytes) {
    return (bytes < 0 ? u"− "_qs : u"+ "_qs) + bytesText(std::abs(bytes));
}

QString contextText(int tokens) {
    return tokens % 1024 == 0 ? QString::number(tokens / 1024) + u'k' : numberText(tokens);
}

QString fitText(const runtime::Budget& budget) {
    if (budget.fit == runtime::Fit::No) return QCoreApplication::translate("numbers", "Too large");
    if (budget.fit == runtime::Fit::Slow) return QCoreApplication::translate("numbers", "From disk");
    if (budget.gpuLayers == 0) return bytesText(budget.ram.total());
    return QCoreApplication::translate("numbers", "%1 / %2 GPU").arg(budget.gpuLayers).arg(budget.layers);
}

}  // namespace qs::ui
