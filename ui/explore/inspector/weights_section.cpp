#include "explore/inspector/weights_section.h"

#include <QSpinBox>

#include "common/texts.h"
#include "common/widgets.h"
#include "explore/inspector/heat_map_view.h"

namespace qs::ui {
namespace {

constexpr int allMatrices = -1;

/// Along the last dimension of a tensor with more than two.
int matricesIn(const gguf::Tensor& tensor) {
    return tensor.shape.size() > 2 ? static_cast<int>(std::min<uint64_t>(tensor.shape.back(), INT_MAX)) : 1;
}

}  // namespace

WeightsSection::WeightsSection(Jobs& jobs)
    : Section(tr("Weights")), map_(new HeatMapView(jobs)), matrix_(new QSpinBox) {
    QLabel* hint = makeLabel(tr("Scroll to zoom"), "caption");
    hint->setToolTip(
        plainToolTip(tr("Each cell shows the largest of the weights under it, so no outlier is lost. "
                        "Scroll to zoom, drag to pan, click to see a block, double-click for all.")));
    QLabel* caption = makeLine({}, "caption");
    caption->setObjectName("weightsCaption");
    matrix_->setAccessibleName(tr("Expert or slice"));
    matrix_->setButtonSymbols(QAbstractSpinBox::NoButtons);
    matrix_->setToolTip(tr("Type a number, scroll, or use the arrow keys"));
    map_->setMinimumHeight(80);
    controls()->addWidget(hint);
    controls()->addWidget(matrix_);
    body()->addWidget(map_, 1);
    body()->addWidget(caption);

    connect(map_, &HeatMapView::described, caption, &QLabel::setText);
    connect(matrix_, &QSpinBox::valueChanged, this, &WeightsSection::showMatrix);
}

void WeightsSection::setSubject(const Subject& subject) {
    subject_ = subject;
    const int matrices = subject ? matricesIn(subject.tensor()) : 1;
    const bool experts = subject && subject.model->structure.places[subject.index].experts > 0;
    const QSignalBlocker quiet(matrix_);
    matrix_->setVisible(matrices > 1);
    matrix_->setPrefix(experts ? tr("Expert ") : tr("Slice "));
    matrix_->setSpecialValueText(experts ? tr("All experts") : tr("All slices"));
    matrix_->setRange(allMatrices, matrices - 1);
    matrix_->setValue(allMatrices);
    showMatrix();
}

void WeightsSection::showMatrix() {
    analysis::Region bounds = subject_ ? analysis::wholeRegion(subject_.tensor()) : analysis::Region();
    if (matrix_->value() != allMatrices) {
        bounds.rows /= subject_.tensor().shape.back();
        bounds.row = bounds.rows * matrix_->value();
    }
    map_->setSubject(subject_, bounds);
}

}  // namespace qs::ui
