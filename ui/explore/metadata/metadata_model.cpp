#include "explore/metadata/metadata_model.h"

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr size_t previewBytes = 200;
constexpr size_t mostElements = 1000;
constexpr qsizetype longestElement = 1000;
constexpr size_t mostBytes = 64 << 10;

}  // namespace

void MetadataModel::setModel(ModelPtr model) {
    beginResetModel();
    model_ = std::move(model);
    endResetModel();
}

QString MetadataModel::fullText(int row) const {
    const gguf::Value& value = model_->file->metadata().entries()[row].second;
    if (!value.isArray()) {
        if (value.elementType() != gguf::ValueType::String) return fromUtf8(value.elementText(0));
        const std::string_view text = value.string();
        if (text.size() <= mostBytes) return fromUtf8(text);
        return fromUtf8(text.substr(0, mostBytes)) + u'\n' +
               tr("… and %1 more.").arg(bytesText(text.size() - mostBytes));
    }
    QStringList lines;
    size_t index = 0;
    for (size_t length = 0; index < std::min(value.size(), mostElements) && length < mostBytes; ++index) {
        lines << u"%1  "_qs.arg(index, 3) + shortened(fromUtf8(value.elementText(index)), longestElement);
        length += lines.back().size();
    }
    if (index < value.size()) {
        lines << tr("… and %1 more.").arg(numberText(static_cast<qint64>(value.size() - index)));
    }
    return lines.join(u'\n');
}

int MetadataModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !model_ ? 0 : static_cast<int>(model_->file->metadata().entries().size());
}

int MetadataModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant MetadataModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& [key, value] = model_->file->metadata().entries()[index.row()];
    const int column = index.column();
    switch (role) {
        case Qt::DisplayRole:
            return fromUtf8(column == Key    ? key
                            : column == Type ? value.typeText()
                                             : value.preview(previewBytes));
        case Qt::FontRole:
            return column == Key ? fixedFont() : QVariant();
        case Qt::ForegroundRole:
            return column == Type ? colour(Token::Muted) : QVariant();
        case Qt::ToolTipRole:
            return column == Key ? plainToolTip(fromUtf8(key)) : QVariant();
        default:
            return {};
    }
}

QVariant MetadataModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignVCenter | Qt::AlignLeft);
    if (role != Qt::DisplayRole) return {};
    return QStringList{tr("Key"), tr("Type"), tr("Value")}.value(section);
}

}  // namespace qs::ui
