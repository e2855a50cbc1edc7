#include "explore/tokenizer/tokenizer_tab.h"

namespace qs::ui {

TokenizerTab::TokenizerTab(Exploration&) {}

}  // namespace qs::ui
