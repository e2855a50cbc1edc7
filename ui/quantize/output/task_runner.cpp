#include "quantize/output/task_runner.h"

#include <QProgressBar>

#include "common/sign.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {

TaskRunner::TaskRunner(Jobs& jobs)
    : list_(makeColumn(nullptr, 0, 4)),
      bar_(makeProgressBar(tr("Progress of this step"))),
      stage_(makeLine({}, "caption")),
      share_(makeLabel({}, "caption")),
      lane_(jobs) {
    QPushButton* stop = makeButton(tr("Cancel"));
    stop->setObjectName(u"cancelTask"_qs);
    stop->setToolTip(
        plainToolTip(tr("Stops at once. What earlier steps wrote is kept, and no half file is left.")));
    connect(stop, &QPushButton::clicked, this, &TaskRunner::cancel);
    connect(&jobs, &Jobs::changed, this, &TaskRunner::showStatus);

    QHBoxLayout* words = makeRow(nullptr, 0, 8);
    words->addWidget(stage_, 1);
    words->addWidget(share_);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addLayout(list_);
    column->addWidget(bar_);
    column->addLayout(words);
    column->addWidget(stop);
    setFocusProxy(stop);
    hide();
}

void TaskRunner::start(std::vector<Step> steps) {
    steps_ = std::move(steps);
    show();
    runStep(0);
}

void TaskRunner::runStep(size_t index) {
    showSteps(index);
    lane_.start(
        steps_[index].title,
        [run = steps_[index].run](const Progress& progress) {
            return std::pair(run(progress), progress.stop);
        },
        [this, index](const auto& outcome) {
            const auto& [result, stop] = outcome;
            emit made(result.made);
            if (result.then) result.then();
            if (index + 1 == steps_.size()) return end();
            // A step that was nearly done may finish in spite of a cancel.
            if (!stop.stop_requested()) return runStep(index + 1);
            emit failed({Failure::Kind::Cancelled, {}});
            end();
        },
        [this](const Failure& failure) {
            emit failed(failure);
            end();
        });
}

void TaskRunner::showSteps(size_t current) {
    while (const QLayoutItem* line = list_->itemAt(0)) delete line->widget();
    for (size_t index = 0; index < steps_.size(); ++index) {
        auto* sign = new Sign(14);
        if (index < current) sign->setIcon(themedIcon(u"check-circle"_qs, Token::Good));
        if (index == current) sign->setIcon(themedIcon(u"chevron-right"_qs, Token::Link));
        auto* line = new QWidget;
        QHBoxLayout* row = makeRow(line, 0, 8);
        row->addWidget(sign);
        row->addWidget(makeLine(steps_[index].title, index == current ? "heading" : "muted"), 1);
        list_->addWidget(line);
    }
}

void TaskRunner::showStatus() {
    const std::optional<JobStatus> status = lane_.status();
    if (!status) return;
    showProgress(bar_, *status);
    stage_->setText(status->text);
    share_->setText(status->total > 0 ? tr("%1 %").arg(100 * bar_->value() / bar_->maximum()) : QString());
}

void TaskRunner::end() {
    steps_.clear();
    hide();
    emit ended();
}

}  // namespace qs::ui
