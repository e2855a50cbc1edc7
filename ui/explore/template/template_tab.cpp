#include "explore/template/template_tab.h"

namespace qs::ui {

TemplateTab::TemplateTab(Exploration&) {}

}  // namespace qs::ui
