#include "explore/map/overview.h"

namespace qs::ui {

Overview::Overview(Exploration&) {}

QImage Overview::picture() {
    return grab().toImage();
}

}  // namespace qs::ui
