#include "explore/inspector/weights_section.h"

#include "common/texts.h"
#include "common/widgets.h"
#include "explore/inspector/heat_map_view.h"
#include "explore/inspector/matrix_picker.h"

namespace qs::ui {

WeightsSection::WeightsSection(Jobs& jobs)
    : Section(tr("Weights")), map_(new HeatMapView(jobs)), matrix_(new MatrixPicker(tr("Expert or slice"))) {
    QLabel* hint = makeLabel(tr("Scroll to zoom"), "caption");
    hint->setToolTip(
        plainToolTip(tr("Each cell shows the largest of the weights under it, so no outlier is lost. "
                        "Scroll to zoom, drag to pan, click to see a block, double-click for all.")));
    QLabel* caption = makeLine({}, "caption");
    caption->setObjectName("weightsCaption");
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
    const bool stacked = subject && subject.tensor().shape.size() > 2;
    matrix_->offer(subject, stacked ? subject.tensor().shape.back() : 1);
    showMatrix();
}

void WeightsSection::showMatrix() {
    analysis::Region bounds = subject_ ? analysis::wholeRegion(subject_.tensor()) : analysis::Region();
    if (const std::optional<int> matrix = matrix_->chosen()) {
        bounds.rows /= subject_.tensor().shape.back();
        bounds.row = bounds.rows * *matrix;
    }
    map_->setSubject(subject_, bounds);
}

}  // namespace qs::ui
