#include "chat/budget/stop_slider.h"

#include <QSlider>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

StopSlider::StopSlider(const QString& caption, const QString& accessibleName, const QString& help)
    : value_(makeLabel({}, "heading")), slider_(new QSlider(Qt::Horizontal)) {
    setToolTip(plainToolTip(help));
    slider_->setAccessibleName(accessibleName);
    slider_->setRange(0, 0);
    ignoreWheel(slider_);
    connect(slider_, &QSlider::valueChanged, this, [this](int stop) { emit moved(stops_[stop]); });
    connect(slider_, &QSlider::sliderPressed, this, [this] { emit heldChanged(true); });
    connect(slider_, &QSlider::sliderReleased, this, [this] { emit heldChanged(false); });

    QHBoxLayout* top = makeRow();
    top->addWidget(makeLabel(caption), 1);
    top->addWidget(value_);
    QVBoxLayout* column = makeColumn(this, 0, 1);
    column->addLayout(top);
    column->addWidget(slider_);
}

void StopSlider::setStops(std::vector<int> stops, int value) {
    // The stops must not shift under the user's hand.
    if (slider_->isSliderDown()) return;
    stops_ = std::move(stops);
    auto stop = std::lower_bound(stops_.begin(), stops_.end(), value);
    if (stop == stops_.end() || *stop != value) stop = stops_.insert(stop, value);
    const QSignalBlocker quiet(slider_);
    slider_->setRange(0, static_cast<int>(stops_.size()) - 1);
    slider_->setPageStep(std::max(1, slider_->maximum() / 8));
    slider_->setValue(static_cast<int>(stop - stops_.begin()));
}

void StopSlider::setValueText(const QString& text) {
    value_->setText(text);
    // The slider's own value is only the number of a stop.
    slider_->setAccessibleDescription(text);
}

}  // namespace qs::ui
