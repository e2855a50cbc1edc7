#include "shell/status_bar.h"

#include <QProgressBar>

#include "base/system.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

StatusBar::StatusBar(Jobs& jobs)
    : jobs_(jobs),
      text_(makeLabel({}, "caption")),
      progress_(makeProgressBar(tr("Progress"))),
      cancel_(makeButton(tr("Cancel"), "link")),
      memory_(makeLabel({}, "caption")),
      memoryLane_(jobs) {
    setRole(this, "status");
    setFixedHeight(fontMetrics().height() + 10);
    text_->setObjectName("statusText");
    memory_->setToolTip(
        plainToolTip(tr("The app's own memory. Model files are read through the system's file cache, which "
                        "is not counted.")));
    progress_->setFixedWidth(140);
    cancel_->setObjectName("cancelJob");

    QHBoxLayout* row = makeRow(this);
    row->setContentsMargins(16, 0, 16, 0);
    row->addWidget(text_);
    row->addWidget(progress_);
    row->addWidget(cancel_);
    row->addStretch();
    row->addWidget(memory_);

    connect(cancel_, &QPushButton::clicked, &jobs, &Jobs::cancel);
    connect(&jobs, &Jobs::changed, this, &StatusBar::showJob);
    showJob();

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &StatusBar::measureMemory);
    timer->start(2000);
    measureMemory();
}

void StatusBar::showJob() {
    const std::optional<JobStatus> status = jobs_.status();
    text_->setText(status ? shortened(status->text, 90) : tr("Ready"));
    progress_->setVisible(status && status->total > 0);
    cancel_->setVisible(status.has_value());
    if (status) showProgress(progress_, *status);
}

void StatusBar::measureMemory() {
    memoryLane_.start(
        {}, [](const Progress&) { return memoryStatus(); },
        [this](const MemoryStatus& memory) {
            const uint64_t used = memory.total - std::min(memory.available, memory.total);
            memory_->setText(joinFacts({tr("This app %1").arg(bytesText(memory.anonymous)),
                                        tr("RAM %1 / %2").arg(bytesText(used), bytesText(memory.total))}));
        });
}

}  // namespace qs::ui
