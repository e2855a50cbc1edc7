#pragma once

#include "common/gpu_use.h"
#include "common/hardware.h"
#include "common/jobs.h"
#include "common/settings.h"
#include "common/theme.h"
#include "common/workspace.h"

namespace qs::ui {

/// The state that pages share. It outlives the window.
struct Services {
    explicit Services(const QString& settingsFile) : settings(settingsFile) {}

    Settings settings;
    Theme theme{settings};
    Jobs jobs;
    Workspace workspace{jobs};
    Hardware hardware;
    GpuUse gpuUse;
};

}  // namespace qs::ui
