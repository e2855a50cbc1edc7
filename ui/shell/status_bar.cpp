#include "shell/status_bar.h"

#include <QProgressBar>

#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

StatusBar::StatusBar(Services& services)
    : services_(services),
      text_(makeLabel({}, "caption")),
      progress_(makeProgressBar(tr("Progress"))),
      cancel_(makeButton(tr("Cancel"), "link")),
      memory_(makeLabel({}, "caption")),
      vram_(makeLabel({}, "caption")),
      memoryLane_(services.jobs) {
    setRole(this, "status");
    setFixedHeight(fontMetrics().height() + 10);
    text_->setObjectName("statusText");
    memory_->setToolTip(
        plainToolTip(tr("The app's own memory. Model files are read through the system's file cache, which "
                        "is not counted.")));
    vram_->setObjectName("statusVram");
    progress_->setFixedWidth(140);
    cancel_->setObjectName("cancelJob");

    QHBoxLayout* row = makeRow(this);
    row->setContentsMargins(16, 0, 16, 0);
    row->addWidget(text_);
    row->addWidget(progress_);
    row->addWidget(cancel_);
    row->addStretch();
    row->addWidget(memory_);
    row->addWidget(vram_);

    connect(cancel_, &QPushButton::clicked, &services.jobs, &Jobs::cancel);
    connect(&services.jobs, &Jobs::changed, this, &StatusBar::showJob);
    connect(&services.gpuUse, &GpuUse::vramChanged, this, &StatusBar::showVram);
    showJob();
    showVram();

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &StatusBar::measureMemory);
    timer->start(2000);
    measureMemory();
}

void StatusBar::showJob() {
    const std::optional<JobStatus> status = services_.jobs.status();
    text_->setText(status ? shortened(status->text, 90) : tr("Ready"));
    progress_->setVisible(status && status->total > 0);
    cancel_->setVisible(status.has_value());
    if (status) showProgress(progress_, *status);
}

void StatusBar::showVram() {
    const std::optional<GpuUse::Vram>& vram = services_.gpuUse.vram();
    vram_->setVisible(vram.has_value());
    if (!vram) return;
    vram_->setText(vram->total > 0 ? tr("VRAM %1 / %2").arg(bytesText(vram->used), bytesText(vram->total))
                                   : tr("VRAM %1, in RAM").arg(bytesText(vram->used)));
}

void StatusBar::measureMemory() {
    memoryLane_.start(
        {}, [ram = services_.hardware.ram](const Progress&) { return ram(); },
        [this](const MemoryStatus& memory) {
            const uint64_t used = memory.total - std::min(memory.available, memory.total);
            memory_->setText(joinFacts({tr("This app %1").arg(bytesText(memory.anonymous)),
                                        tr("RAM %1 / %2").arg(bytesText(used), bytesText(memory.total))}));
        });
}

}  // namespace qs::ui
