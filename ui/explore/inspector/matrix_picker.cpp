#include "explore/inspector/matrix_picker.h"

namespace qs::ui {
namespace {

constexpr int allMatrices = -1;

}  // namespace

MatrixPicker::MatrixPicker(const QString& accessibleName) {
    setAccessibleName(accessibleName);
    setButtonSymbols(QAbstractSpinBox::NoButtons);
    setToolTip(tr("Type a number, scroll, or use the arrow keys"));
}

void MatrixPicker::offer(const Subject& subject, uint64_t matrices) {
    const bool experts = subject && subject.model->structure.places[subject.index].experts > 0;
    const QSignalBlocker quiet(this);
    setVisible(matrices > 1);
    setPrefix(experts ? tr("Expert ") : tr("Slice "));
    setSpecialValueText(experts ? tr("All experts") : tr("All slices"));
    setRange(allMatrices, static_cast<int>(std::min<uint64_t>(matrices, INT_MAX)) - 1);
    setValue(allMatrices);
}

std::optional<int> MatrixPicker::chosen() const {
    return value() == allMatrices ? std::nullopt : std::optional(value());
}

}  // namespace qs::ui
