#include "explore/health/checksum_card.h"

namespace qs::ui {

ChecksumCard::ChecksumCard(Exploration&) {}

}  // namespace qs::ui
