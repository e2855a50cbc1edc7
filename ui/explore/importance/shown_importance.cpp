#include "explore/importance/shown_importance.h"

#include <QFileInfo>
#include <algorithm>
#include <cmath>

#include "common/texts.h"

namespace qs::ui {

ShownImportance::ShownImportance(std::shared_ptr<const LoadedMatrix> matrix, const gguf::File& file)
    : matrix_(std::move(matrix)), profiles_(quantize::profilesOf(matrix_->importance, file)) {}

const quantize::ImportanceProfile* ShownImportance::of(int tensor) const {
    const auto& profile = profiles_[tensor];
    return profile ? &*profile : nullptr;
}

QStringList ShownImportance::facts() const {
    const quantize::Importance& importance = matrix_->importance;
    const auto name = [](const std::string& text) { return shortened(fromUtf8(text), 60).simplified(); };
    QStringList lines{QFileInfo(matrix_->path).fileName()};
    if (!importance.model.empty()) lines << tr("Model: %1").arg(name(importance.model));
    if (!importance.datasets.empty()) lines << tr("Text: %1").arg(name(importance.datasets.front()));
    if (const qint64 tokens =
            qint64{importance.chunks} * std::min<uint32_t>(importance.chunkTokens, INT32_MAX)) {
        lines << tr("Tokens: %1").arg(numberText(tokens));
    } else if (importance.chunks > 0) {
        lines << tr("Chunks: %1").arg(numberText(importance.chunks));
    }
    return lines << tr("Tensors covered: %1").arg(numberText(std::ssize(importance.tensors)));
}

QString ShownImportance::describe(const quantize::ImportanceProfile& profile) {
    QStringList facts{tr("Mean %1").arg(valueText(profile.mean)),
                      tr("top 1% hold %1").arg(shareText(profile.topShare))};
    if (profile.idleMatrices > 0)
        facts << tr("%1 idle").arg(numberText(static_cast<qint64>(profile.idleMatrices)));
    return joinFacts(facts);
}

QString ShownImportance::shareText(double share) {
    return std::isnan(share) ? valueText(share) : tr("%1 %").arg(valueText(100 * share));
}

QString ShownImportance::explanation() {
    return tr(
        "Importance is the mean square of what a column of weights is multiplied by while the model reads a "
        "text. An error in a weight counts for more where it is high, so quantizing takes more care there.");
}

}  // namespace qs::ui
