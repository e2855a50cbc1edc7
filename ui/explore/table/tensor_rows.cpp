#include "explore/table/tensor_rows.h"

#include <QLocale>

#include "base/units.h"
#include "common/texts.h"
#include "common/theme.h"
#include "explore/importance/shown_importance.h"
#include "gguf/shard.h"

namespace qs::ui {
namespace {

QString figureText(double figure, int column) {
    if (std::isnan(figure)) return valueText(figure);
    switch (column) {
        case TensorRows::Bits:
            return QLocale().toString(figure, 'f', 2);
        case TensorRows::Zeros:
            // Only a tensor that is all zeros may say 100.
            return TensorRows::tr("%1 %").arg(valueText(figure < 1 ? std::min(100 * figure, 99.9) : 100));
        case TensorRows::TopShare:
            return ShownImportance::shareText(figure);
        case TensorRows::NotFinite:
        case TensorRows::Shard:
        case TensorRows::Offset:
            return QLocale().toString(figure, 'f', 0);
        default:
            return valueText(figure);
    }
}

}  // namespace

QList<TableColumn> TensorRows::columns() {
    const auto shown = [](const QString& title, int digits, const QString& tip) {
        return TableColumn{.title = title, .digits = digits, .tip = tip, .alignsRight = true};
    };
    const auto optional = [](const QString& title, int digits, const QString& tip) {
        return TableColumn{.title = title, .digits = digits, .tip = tip, .alignsRight = true, .hidden = true};
    };
    return {
        {.title = tr("Name"),
         .digits = 24,
         .tip = tr("Right-click a heading for more columns."),
         .fixedFont = true,
         .stretches = true},
        {.title = tr("Type"), .digits = 10, .tip = tr("The format in which the weights are stored.")},
        shown(tr("Shape"), 15, tr("The size of each dimension, starting with the length of a row.")),
        shown(tr("Bits"), 5, tr("Bits per weight, counting the scales that each block carries.")),
        shown(tr("Size"), 9, tr("The space taken in the file.")),
        shown(tr("Std dev"), 8, tr("Standard deviation: how widely the weights spread around their mean.")),
        shown(tr("Max |w|"), 8, tr("The largest weight, ignoring its sign.")),
        optional(tr("Mean"), 9, tr("The average weight.")),
        optional(tr("Kurtosis"), 8, tr("0 for a bell curve. Higher means more extreme weights.")),
        optional(tr("Zeros"), 9, tr("The share of weights that are exactly zero.")),
        optional(tr("NaN, Inf"), 8, tr("How many values are not finite numbers. A sound model has none.")),
        optional(tr("Outlier"), 7, tr("How many standard deviations the furthest weight is from the mean.")),
        optional(tr("Shard"), 6, tr("Which file of a set holds the tensor.")),
        optional(tr("Offset"), 13, tr("Where the data starts, in bytes from the start of its file.")),
        optional(tr("Importance"), 11, ShownImportance::explanation()),
        optional(tr("Top 1%"), 8, tr("The share of a tensor's importance that 1% of its columns hold.")),
    };
}

TensorRows::TensorRows(ModelPtr model, const analysis::ModelStatistics& statistics,
                       ShownImportancePtr importance)
    : model_(std::move(model)), importance_(std::move(importance)) {
    for (const gguf::Tensor& each : model_->file->tensors())
        largestBytes_ = std::max(largestBytes_, each.bytes);
    figures_.reserve(statistics.size());
    for (const std::optional<analysis::Statistics>& known : statistics) {
        if (!known) {
            figures_.push_back({NAN, NAN, NAN, NAN, NAN, NAN, NAN});
            continue;
        }
        const auto notFinite = static_cast<double>(known->nans + known->infinities);
        const double zeros =
            static_cast<double>(known->zeros) / (static_cast<double>(known->finite) + notFinite);
        figures_.push_back({known->deviation, known->largestMagnitude(), known->mean, known->kurtosis, zeros,
                            notFinite, known->outlierDistance()});
    }
}

int TensorRows::count() const {
    return static_cast<int>(figures_.size());
}

QString TensorRows::text(int row, int column) const {
    switch (column) {
        case Name:
            return fromUtf8(tensor(row).name);
        case Type:
            return fromUtf8(tensor(row).typeName);
        case Shape:
            return shapeText(tensor(row).shape);
        case Size:
            return bytesText(tensor(row).bytes);
        default:
            return figureText(number(row, column), column);
    }
}

double TensorRows::number(int row, int column) const {
    const gguf::Tensor& one = tensor(row);
    switch (column) {
        case Shape:
            return static_cast<double>(one.elements());
        case Bits:
            return one.type != nullptr ? one.bitsPerWeight() : NAN;
        case Size:
            return static_cast<double>(one.bytes);
        case Shard:
            return one.shard + 1;
        case Offset:
            return static_cast<double>(model_->file->shard(one.shard).dataStart) +
                   static_cast<double>(one.offset);
        case Importance:
        case TopShare: {
            const quantize::ImportanceProfile* profile = importance_ ? importance_->of(row) : nullptr;
            if (!profile) return NAN;
            return column == Importance ? profile->mean : profile->topShare;
        }
        default:
            return figures_[row][column - Deviation];
    }
}

QVariant TensorRows::detail(int row, int column, int role) const {
    if (role == Qt::ToolTipRole) return toolTip(row, column);
    if (role == WarningRole && column == Name) return warning(row);
    if (role == SwatchRole && column == Type) return typeColour(tensor(row).bitsPerWeight());
    if (role == BarRole && column == Size) return number(row, Size) / static_cast<double>(largestBytes_);
    if (role != Qt::ForegroundRole) return {};
    if (column >= Bits && std::isnan(number(row, column))) return colour(Token::Faint);
    return column == Name && !warning(row).isEmpty() ? colour(Token::Warning) : QVariant();
}

bool TensorRows::holds(int row, const QString& word) const {
    return holdsWord(tensor(row).name, word) || holdsWord(tensor(row).typeName, word) ||
           text(row, Shape).split(u' ').contains(word) || warning(row).contains(word, Qt::CaseInsensitive);
}

int64_t TensorRows::groupKey(int row) const {
    const gguf::Place& place = model_->structure.places[row];
    return place.stack < 0 ? -1 : (int64_t{place.stack} << 32) + place.layer;
}

QString TensorRows::groupText(std::span<const int> rows, int column) const {
    if (column == Name) return groupTitle(rows);
    if (column == Type) {
        const auto differs = [&](int row) { return tensor(row).typeId != tensor(rows.front()).typeId; };
        return std::any_of(rows.begin(), rows.end(), differs) ? tr("Mixed") : text(rows.front(), Type);
    }
    const double total = groupNumber(rows, column);
    if (std::isnan(total)) return {};
    if (column != Shape && column != Size) return figureText(total, column);
    // A damaged file can claim more than 64 bits hold.
    const auto whole = static_cast<uint64_t>(std::min(total, 0x1p63));
    return column == Size ? bytesText(whole) : tr("%1 weights").arg(fromUtf8(formatCount(whole)));
}

double TensorRows::groupNumber(std::span<const int> rows, int column) const {
    if (column == Bits) {
        const double weights = groupNumber(rows, Shape);
        return weights > 0 ? 8 * groupNumber(rows, Size) / weights : NAN;
    }
    const bool adds = column == Shape || column == Size || column == NotFinite;
    if (!adds && column != Largest && column != Outlier) return NAN;
    double total = adds ? 0 : NAN;
    for (const int row : rows) {
        // A figure for only part of a layer would mislead.
        if (column >= Deviation && std::isnan(number(row, NotFinite))) return NAN;
        total = adds ? total + number(row, column) : std::fmax(total, number(row, column));
    }
    return total;
}

QString TensorRows::warning(int row) const {
    if (!tensor(row).problem.empty()) return tr("unreadable");
    if (number(row, NotFinite) > 0) return tr("NaN/Inf");
    return number(row, Zeros) == 1 ? tr("all zeros") : QString();
}

QString TensorRows::toolTip(int row, int column) const {
    const gguf::Tensor& one = tensor(row);
    if (!one.problem.empty()) return plainToolTip(text(row, Name) + u'\n' + fromUtf8(one.problem));
    if (column == Size) return tr("%1 bytes").arg(QLocale().toString(qulonglong{one.bytes}));
    if (column == Shape)
        return tr("%1 (%2 weights)").arg(text(row, Shape), QLocale().toString(qulonglong{one.elements()}));
    if (column >= Deviation && column <= Outlier && std::isnan(number(row, NotFinite)))
        return tr("Not measured yet");
    if (column != Name) return {};
    QStringList lines{text(row, Name)};
    if (number(row, NotFinite) > 0)
        lines << tr("Values that are NaN or infinite: %1").arg(text(row, NotFinite));
    if (number(row, Zeros) == 1) lines << tr("Every value is zero.");
    return plainToolTip(lines.join(u'\n'));
}

QString TensorRows::groupTitle(std::span<const int> rows) const {
    const gguf::Structure& structure = model_->structure;
    const gguf::Place& place = structure.places[rows.front()];
    const QString layer = QString::number(place.layer);
    const QString name = place.stack < 0 ? tr("Outside layers")
                         : structure.stacks.size() == 1
                             ? tr("Layer %1").arg(layer)
                             : fromUtf8(structure.stacks[place.stack].name) + u' ' + layer;
    const int size = static_cast<int>(rows.size());
    return joinFacts({name, size == 1 ? tr("1 tensor") : tr("%Ln tensors", nullptr, size)});
}

}  // namespace qs::ui
