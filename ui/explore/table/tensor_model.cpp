#include "explore/table/tensor_model.h"

#include <QLocale>

#include "common/filter_table.h"
#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

QVariant alignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter |
                            (column >= TensorModel::Shape ? Qt::AlignRight : Qt::AlignLeft));
}

QString textOf(const gguf::Tensor& tensor, int column) {
    switch (column) {
        case TensorModel::Name:
            return fromUtf8(tensor.name);
        case TensorModel::Type:
            return fromUtf8(tensor.typeName);
        case TensorModel::Shape: {
            QStringList sizes;
            for (const uint64_t size : tensor.shape) sizes << QString::number(size);
            return sizes.join(u" × ");
        }
        case TensorModel::Bits:
            return tensor.bitsPerWeight() > 0 ? QLocale().toString(tensor.bitsPerWeight(), 'f', 2) : u"–"_qs;
        default:
            return bytesText(tensor.bytes);
    }
}

QVariant sortKeyOf(const gguf::Tensor& tensor, int column) {
    if (column == TensorModel::Shape) return static_cast<double>(tensor.elements());
    if (column == TensorModel::Bits) return tensor.bitsPerWeight();
    if (column == TensorModel::Size) return static_cast<double>(tensor.bytes);
    return {};
}

}  // namespace

void TensorModel::setModel(ModelPtr model) {
    beginResetModel();
    model_ = std::move(model);
    largestBytes_ = 1;
    if (model_) {
        for (const auto& tensor : model_->file->tensors())
            largestBytes_ = std::max(largestBytes_, tensor.bytes);
    }
    endResetModel();
}

int TensorModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !model_ ? 0 : static_cast<int>(model_->file->tensors().size());
}

int TensorModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant TensorModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const gguf::Tensor& tensor = model_->file->tensors()[index.row()];
    const int column = index.column();
    switch (role) {
        case Qt::DisplayRole:
            return textOf(tensor, column);
        case Qt::TextAlignmentRole:
            return alignmentOf(column);
        case Qt::FontRole:
            return column == Name ? fixedFont() : QVariant();
        case Qt::ForegroundRole:
            return tensor.problem.empty() ? QVariant() : colour(Token::Warning);
        case Qt::ToolTipRole:
            if (!tensor.problem.empty()) return plainToolTip(fromUtf8(tensor.problem));
            if (column == Size) return tr("%1 bytes").arg(QLocale().toString(qulonglong{tensor.bytes}));
            return column == Name ? plainToolTip(fromUtf8(tensor.name)) : QVariant();
        case SortRole:
            return sortKeyOf(tensor, column);
        case SwatchRole:
            return column == Type ? typeColour(tensor.bitsPerWeight()) : QVariant();
        case BarRole:
            if (column != Size) return {};
            return static_cast<double>(tensor.bytes) / static_cast<double>(largestBytes_);
        default:
            return {};
    }
}

QVariant TensorModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return alignmentOf(section);
    if (role != Qt::DisplayRole) return {};
    return QStringList{tr("Name"), tr("Type"), tr("Shape"), tr("Bits"), tr("Size")}.value(section);
}

}  // namespace qs::ui
