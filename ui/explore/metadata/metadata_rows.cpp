#include "explore/metadata/metadata_rows.h"

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

using gguf::ValueType;

constexpr size_t previewBytes = 200;

/// `budget` counts down the elements that may still be looked at.
bool elementHolds(const gguf::Value& value, size_t index, const QString& word, size_t& budget);

bool valueHolds(const gguf::Value& value, const QString& word, size_t& budget) {
    for (size_t index = 0; index < value.size() && budget > 0; ++index) {
        --budget;
        if (elementHolds(value, index, word, budget)) return true;
    }
    return false;
}

bool elementHolds(const gguf::Value& value, size_t index, const QString& word, size_t& budget) {
    if (value.elementType() == ValueType::Array) return valueHolds(value.nested(index), word, budget);
    if (value.elementType() == ValueType::String) return holdsWord(value.string(index), word);
    return holdsWord(value.elementText(index), word);
}

QString copiedElement(const gguf::Value& value, size_t index) {
    const QString text = wholeElement(value, index);
    return value.holdsNumbers() ? text : spreadsheetCell(text);
}

}  // namespace

QString wholeElement(const gguf::Value& value, size_t index) {
    if (value.elementType() != ValueType::String) return fromUtf8(value.elementText(index));
    throwIfTooMuchToCopy(value.string(index).size());
    return fromUtf8(value.string(index));
}

QList<TableColumn> KeyRows::columns() {
    return {{.title = tr("Key"), .digits = 32, .fixedFont = true, .stretches = true},
            {.title = tr("Type"),
             .digits = 13,
             .tip = tr("u32 is an unsigned 32-bit integer, i32 a signed one and f32 a floating-point number. "
                       "An array's length is in brackets.")},
            {.title = tr("Value"), .digits = 18, .stretches = true}};
}

int KeyRows::count() const {
    return static_cast<int>(model_->file->metadata().entries().size());
}

QString KeyRows::text(int row, int column) const {
    const auto& [key, value] = entry(row);
    return fromUtf8(column == Key ? key : column == Type ? value.typeText() : value.preview(previewBytes));
}

QString KeyRows::copiedText(int row, int column) const {
    const gguf::Value& value = entry(row).second;
    return column == Value && !value.isArray() ? copiedElement(value, 0) : TableRows::copiedText(row, column);
}

QVariant KeyRows::detail(int row, int column, int role) const {
    if (role == Qt::ToolTipRole && column != Type) return plainToolTip(text(row, column));
    return role == Qt::ForegroundRole && column == Type ? colour(Token::Muted) : QVariant();
}

bool KeyRows::holds(int row, const QString& word) const {
    const auto& [key, value] = entry(row);
    size_t budget = mostTableRows;
    return holdsWord(key, word) || holdsWord(value.typeText(), word) || valueHolds(value, word, budget);
}

bool KeyRows::isNamed(int row, const QString& filter) const {
    return holdsWord(entry(row).first, filter.trimmed());
}

QList<TableColumn> ElementRows::columns() {
    return {{.title = tr("Index"), .digits = 7, .alignsRight = true},
            {.title = tr("Value"), .fixedFont = true, .stretches = true}};
}

int ElementRows::count() const {
    return static_cast<int>(std::min(array_.size(), mostTableRows));
}

QString ElementRows::text(int row, int column) const {
    if (column == Index) return QString::number(row);
    if (array_.elementType() != ValueType::String) return fromUtf8(array_.elementText(row));
    const std::string start(array_.string(row).substr(0, 2 * previewBytes));
    return fromUtf8(gguf::Value::scalar(start).preview(previewBytes));
}

QString ElementRows::copiedText(int row, int column) const {
    return column == Value ? copiedElement(array_, row) : text(row, column);
}

bool ElementRows::isNumeric(int column) const {
    return column == Index || array_.holdsNumbers();
}

double ElementRows::number(int row, int column) const {
    return column == Index ? row : array_.number(row);
}

QVariant ElementRows::detail(int row, int column, int role) const {
    if (role == Qt::ToolTipRole && column == Value) return plainToolTip(text(row, column));
    return role == Qt::ForegroundRole && column == Index ? colour(Token::Muted) : QVariant();
}

bool ElementRows::holds(int row, const QString& word) const {
    size_t budget = mostTableRows;
    return isIndex(word, row) || elementHolds(array_, row, word, budget);
}

bool ElementRows::isNamed(int row, const QString& filter) const {
    return isIndex(filter, row) || text(row, Value) == filter;
}

}  // namespace qs::ui
