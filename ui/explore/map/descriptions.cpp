#include "explore/map/descriptions.h"

#include <map>

#include "base/units.h"
#include "common/texts.h"

namespace qs::ui {
namespace {

QString countText(uint64_t count) {
    return numberText(static_cast<qint64>(std::min<uint64_t>(count, INT64_MAX)));
}

}  // namespace

QString Descriptions::tensorCount(uint64_t count) {
    return count == 1 ? tr("1 tensor") : tr("%1 tensors").arg(countText(count));
}

QString Descriptions::ofModel(const Model& model) {
    const gguf::Summary& summary = model.summary;
    QStringList facts;
    if (summary.layers > 0)
        facts << (summary.layers == 1 ? tr("1 layer") : tr("%1 layers").arg(countText(summary.layers)));
    if (summary.context > 0) facts << tr("%1 context").arg(countText(summary.context));
    if (summary.expertsUsed > 0) {
        facts << tr("%1 of %2 experts").arg(countText(summary.expertsUsed), countText(summary.experts));
    } else if (summary.experts > 0) {
        facts << tr("%1 experts").arg(countText(summary.experts));
    }
    if (summary.activeWeights > 0 && summary.activeWeights < summary.weights) {
        facts << tr("%1 active").arg(fromUtf8(formatCount(summary.activeWeights)));
    } else if (summary.activeWeights > 0 && summary.context > 0) {
        facts << tr("all weights active");
    }
    return joinFacts(facts);
}

QString Descriptions::ofTerms(const gguf::Summary& summary) {
    QStringList lines{tr("%1 weights, also called parameters, in all.").arg(countText(summary.weights))};
    if (summary.activeWeights > 0) {
        lines << tr("%1 are active, which means that they work on each token. Experts count only as far as a "
                    "token uses them. Everything else counts in full, embeddings too.")
                     .arg(countText(summary.activeWeights));
    }
    if (summary.context > 0)
        lines << tr("The context is how many tokens the model was trained to see at once.");
    return lines.join(u'\n');
}

QString Descriptions::ofShare(const gguf::Share& share, uint64_t allBytes) {
    const double percent =
        100.0 * static_cast<double>(share.bytes) / static_cast<double>(std::max<uint64_t>(allBytes, 1));
    return fromUtf8(share.name) + u'\n' +
           joinFacts({bytesText(share.bytes), tr("%1%").arg(valueText(percent)), tensorCount(share.tensors),
                      tr("%1 weights").arg(fromUtf8(formatCount(share.weights)))});
}

QString Descriptions::ofTensor(const gguf::Tensor& tensor,
                               const std::optional<analysis::Statistics>& measured) {
    QStringList lines{
        shortened(fromUtf8(tensor.name), 200),
        joinFacts({fromUtf8(tensor.typeName), shapeText(tensor.shape), bytesText(tensor.bytes)})};
    if (!tensor.problem.empty()) lines << fromUtf8(tensor.problem);
    if (measured && measured->deviation > 0) {
        lines << tr("Std dev %1 · furthest value %2 σ")
                     .arg(valueText(measured->deviation), valueText(measured->outlierDistance()));
    } else if (measured && measured->finite > 0) {
        lines << tr("Every finite value is %1").arg(valueText(measured->min));
    }
    if (measured && measured->nans + measured->infinities > 0) {
        lines << tr("%1 NaN, %2 Inf").arg(countText(measured->nans), countText(measured->infinities));
    }
    return lines.join(u'\n');
}

QString Descriptions::ofTensors(const Model& model, const analysis::ModelStatistics& statistics,
                                const std::vector<int>& tensors) {
    const std::vector<gguf::Tensor>& all = model.file->tensors();
    if (tensors.size() == 1) return ofTensor(all[tensors[0]], statistics[tensors[0]]);
    std::map<std::string_view, uint64_t> types;
    uint64_t bytes = 0;
    for (const int tensor : tensors) {
        ++types[all[tensor].typeName];
        bytes += all[tensor].bytes;
    }
    QStringList counts;
    for (const auto& [name, count] : types) counts << u"%1 × %2"_qs.arg(countText(count), fromUtf8(name));
    return joinFacts({tensorCount(tensors.size()), bytesText(bytes)}) + u'\n' + joinFacts(counts);
}

}  // namespace qs::ui
