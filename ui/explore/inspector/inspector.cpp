#include "explore/inspector/inspector.h"

namespace qs::ui {

Inspector::Inspector(Exploration&) {}

}  // namespace qs::ui
