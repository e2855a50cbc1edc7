#include "explore/health/health_tab.h"

namespace qs::ui {

HealthTab::HealthTab(Exploration&) {}

}  // namespace qs::ui
