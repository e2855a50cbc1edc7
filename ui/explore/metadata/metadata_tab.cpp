#include "explore/metadata/metadata_tab.h"

namespace qs::ui {

MetadataTab::MetadataTab(Exploration&) {}

}  // namespace qs::ui
